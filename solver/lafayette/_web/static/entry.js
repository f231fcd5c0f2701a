// The form in which a game from elsewhere is entered. The server says which piles to ask for,
// counts the stock, and turns the finished draft into a position.

import { UNSEEN, byId, chip, counted, make, onClick, spoken } from "./dom.js";
import { Refusal, inTurn, post, switchTo, table } from "./game.js";
import { cardPicker } from "./picker.js";
import { store, stored } from "./storage.js";

const dialog = byId("entry", HTMLDialogElement);
/** @type {EntryForm} */
let form;
/** The draft that was left unfinished last time, which the player may ask for. @type {Draft | null} */
let earlier = null;
/** The name of the row that takes the next card. */
let current = "";

const dim = cardPicker(byId("entry-picker"), dialog, pick);

function rows() {
  return form.draft.atStart ? form.start : form.middle;
}

function currentRow() {
  return rows().find(({ name }) => name === current) ?? rows()[0];
}

/** @param {string} name */
function cardsOf(name) {
  return form.draft.piles[name] ?? [];
}

/** @param {Draft} draft */
function hasCards({ piles }) {
  return Object.values(piles).some((cards) => cards.length);
}

/** Put a card in the current row, taking it from any other. Tapped again, it leaves the row. @param {Card} card */
function pick(card) {
  const { piles } = form.draft;
  const { name, takes, needs } = currentRow();
  const own = cardsOf(name);
  const isCard = (/** @type {Card} */ other) => other === card && card !== UNSEEN;
  for (const other of Object.keys(piles)) {
    // The first card at home may still be the top of its foundation.
    if (![name, other].every((each) => each === "base" || each === "up")) piles[other] = piles[other].filter((each) => !isCard(each));
  }
  if (takes === "top") piles[name] = [...own.slice(0, -1).filter((other) => !isCard(other)), card];
  else if (own.some(isCard)) piles[name] = own.filter((other) => !isCard(other));
  else piles[name] = [...own.filter((other) => takes === "all" || other[1] !== card[1]), card];
  if (needs && piles[name].length >= needs) current = rows().find((row) => cardsOf(row.name).length < Math.max(1, row.needs))?.name ?? name;
  drawEntry();
}

/** A field that shows just what will be played: empty, it stands for 0. @param {string} label @param {number} value @param {(value: number) => void} set */
function numberField(label, value, set) {
  const input = make("input", { type: "number", min: "0", inputMode: "numeric", placeholder: "0", value: `${value}` });
  input.addEventListener("input", () => {
    set(input.valueAsNumber || 0);
    noteChange();
  });
  return make("label", {}, label, input);
}

/** Keep the draft through a reload, and show how many cards it leaves for the stock. */
function noteChange() {
  const { draft } = form;
  if (hasCards(draft)) store("localStorage", "draft", draft);
  store("sessionStorage", "entering", draft);
  inTurn(async () => {
    const { stock } = await post("count", form.draft).catch(() => ({ stock: null }));
    const count = stock === null ? "" : stock < 0 ? `${counted(-stock, "card")} too many.` : `The stock has ${counted(stock, "card")}.`;
    Object.assign(byId("entry-stock"), { textContent: count, className: stock < 0 ? "fault" : "" });
  });
}

/** @param {EntryRow} row */
function rowElement({ name, title, hidden }) {
  const onclick = () => {
    current = name;
    drawEntry();
  };
  const button = make("button", { ariaPressed: `${name === current}`, onclick }, make("span", {}, title), ...cardsOf(name).map((card) => chip(card)));
  button.dataset.row = name;
  const counts = form.draft.hidden;
  return make("div", { className: "row" }, button, hidden && numberField(hidden, counts[name] ?? 0, (count) => counts[name] = count));
}

/** @param {string} [fault] */
function drawEntry(fault) {
  const { draft } = form;
  const row = currentRow();
  current = row.name;
  noteChange();
  const list = byId("entry-piles");
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...rows().map(rowElement));
  if (!draft.atStart && draft.redeals !== null) {
    list.append(numberField("Times that the waste may still be turned over", draft.redeals, (count) => draft.redeals = count));
  }
  const button = list.querySelector(`[data-row="${current}"]`);
  button?.scrollIntoView({ block: "nearest" });
  if (hadFocus && button instanceof HTMLElement) button.focus();

  const isDone = draft.atStart && rows().every(({ name, needs }) => cardsOf(name).length === needs);
  byId("entry-prompt").className = fault ? "fault" : "";
  byId("entry-prompt").replaceChildren(...spoken(fault ?? (isDone ? "That is all. Press Play, or tap a pile to change it." : row.prompt)));
  byId("entry-start").ariaPressed = `${draft.atStart}`;
  byId("entry-middle").ariaPressed = `${!draft.atStart}`;
  byId("entry-unknown").hidden = !row.takesUnknown;
  byId("entry-earlier").hidden = !earlier || hasCards(draft);
  dim((card) => rows().some(({ name }) => cardsOf(name).includes(card)));
}

/** @param {object} source The rules, or a game. @param {Partial<Draft>} [content] */
async function openEntry(source, content) {
  form = await post("form", source);
  Object.assign(form.draft, content);
  current = "";
  if (!dialog.open) dialog.showModal();
  drawEntry();
}

/** Enter a new game, on a blank form. Call it inside `inTurn`. @param {Rules} rules */
export function enter(rules) {
  earlier = stored("localStorage", "draft");
  return openEntry({ rules });
}

/** Enter the table again, starting from how it lies now. */
export function edit() {
  inTurn(() => openEntry({ game: table.link }));
}

async function finishEntry() {
  if (!dialog.open) return;
  try {
    const entered = await post("enter", form.draft);
    store("localStorage", "draft", null);
    earlier = null;
    dialog.close();
    switchTo(entered, true);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    drawEntry(error.message);
  }
}

/** @param {Partial<Draft>} changes */
function change(changes) {
  Object.assign(form.draft, changes);
  drawEntry();
}

export function startEntry() {
  onClick("entry-start", () => change({ atStart: true }));
  onClick("entry-middle", () => change({ atStart: false }));
  onClick("entry-earlier", () => earlier && change({ atStart: earlier.atStart, piles: earlier.piles, hidden: earlier.hidden }));
  onClick("entry-unknown", () => pick(UNSEEN));
  onClick("entry-erase", () => change({ piles: { ...form.draft.piles, [current]: cardsOf(current).slice(0, -1) } }));
  onClick("entry-clear", () => inTurn(() => openEntry({ rules: form.draft.rules }, { atStart: form.draft.atStart })));
  onClick("entry-done", () => inTurn(finishEntry));
  dialog.addEventListener("close", () => store("sessionStorage", "entering", null));
  const unfinished = stored("sessionStorage", "entering");
  if (unfinished?.rules) inTurn(() => openEntry({ rules: unfinished.rules }, unfinished));
}
