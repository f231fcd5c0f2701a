// A game from elsewhere: entering its cards, naming each new one, and correcting a slip.

import { RANKS, SUITS, UNSEEN, byId, cardName, cardSign, chip, followArrows, make, offerButton, onClick, say, sayAgain, spoken, withFace } from "./dom.js";
import { Refusal, inTurn, onChange, post, show, store, stored, table } from "./game.js";

const DECK = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => rank + suit));

/**
 * Fill an element with all 52 cards, to tap or to type, such as "7h".
 * @param {HTMLElement} parent
 * @param {HTMLElement} scope Where typing counts.
 * @param {(card: Card) => void} pick
 * @returns {(isUsed: (card: Card) => boolean) => void} Dims the cards that are used.
 */
function cardPicker(parent, scope, pick) {
  const buttons = DECK.map((card) => withFace(make("button", { className: "lf-chip", tabIndex: -1, onclick: () => pick(card) }), card));
  buttons[0].tabIndex = 0;
  Object.assign(parent, { className: "picker", role: "group", ariaLabel: "Cards. Use the arrows, or type one, such as 7 H" }).append(...buttons);
  followArrows(parent);
  let rank = "";
  scope.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
    const key = event.key.toUpperCase().replace(/^[01]$/, "T");
    if (!RANKS.includes(key) && !(key in SUITS)) return;
    event.stopPropagation();
    if (rank && key in SUITS) pick(rank + key);
    rank = key in SUITS ? "" : key;
  });
  return (isUsed) => DECK.forEach((card, index) => {
    buttons[index].classList.toggle("used", isUsed(card));
    buttons[index].ariaLabel = cardName(card) + (isUsed(card) ? ", named already" : "");
  });
}

// Naming the cards that turn up, and correcting one.

const sheet = byId("naming");
/** The cards picked so far. Of a turn, the top one comes first, since it alone is sure to show. @type {Card[]} */
let picked = [];
let isCorrecting = false;
/** @type {Element | null} */
let focusBefore = null;

const dimInSheet = cardPicker(byId("naming-picker"), sheet, pickInSheet);

/** In turn, so that one who types ahead of the server names the cards that come next. @param {Card} card */
function pickInSheet(card) {
  inTurn(async () => {
    if (sheet.hidden) return;
    if (!isCorrecting && card !== UNSEEN && (picked.includes(card) || !table.unnamed.includes(card))) {
      return say(`The ${cardSign(card)} has been named already. If that was the slip, correct it.`, [{ label: "Correct", take: correct }], "fault");
    }
    say("");
    picked.push(card);
    if (picked.length < (isCorrecting ? 2 : table.wanted.length)) return drawSheet();
    const request = isCorrecting ? { command: "correct", wrong: picked[0], right: picked[1] } : { command: "name", cards: picked.toReversed() };
    picked = [];
    drawSheet();
    show(await post("play", { game: table.link, ...request }));
  });
}

function drawSheet() {
  const isOpen = isCorrecting || table.wanted.length > 0;
  const [wasOpen, hadFocus] = [!sheet.hidden, sheet.contains(document.activeElement)];
  if (isOpen && !wasOpen) focusBefore = document.activeElement;
  sheet.hidden = !isOpen;
  if (!isOpen) return hadFocus && focusBefore instanceof HTMLElement && focusBefore.focus();

  const { wanted } = table;
  byId("naming-prompt").replaceChildren(...spoken(promptInSheet()));
  const slots = Array.from({ length: isCorrecting ? 2 : wanted.length }, (_, index) =>
    chip(picked[index] ?? UNSEEN, index === picked.length ? "lf-marked" : ""));
  byId("naming-cards").replaceChildren(...isCorrecting ? slots : slots.reverse());
  dimInSheet((card) => isCorrecting ? !picked.length && table.unnamed.includes(card) : picked.includes(card) || !table.unnamed.includes(card));
  /** @type {(Offer | false)[]} */
  const actions = [
    !isCorrecting && picked.length > 0 && { label: "I can’t see more", take: () => wanted.slice(picked.length).forEach(() => pickInSheet(UNSEEN)) },
    picked.length > 0 && { label: "Erase", take: () => (picked.pop(), drawSheet()) },
    isCorrecting ? { label: "Cancel", take: () => (resetSheet(false), sayAgain()) } : !picked.length && { label: "Correct an earlier card", take: correct },
  ];
  byId("naming-actions").replaceChildren(...actions.flatMap((action) => action ? offerButton({ ...action, style: "" }) : []));
  if (!wasOpen || (hadFocus && !sheet.contains(document.activeElement))) sheet.focus();
}

function promptInSheet() {
  if (isCorrecting) return picked.length ? `What is the ${cardSign(picked[0])} really?` : "Which card did you name wrongly?";
  return picked.length ? "Which card lies under that one?" : `Which card is on top of the ${table.wanted[0]}?`;
}

/** @param {boolean} correcting */
function resetSheet(correcting) {
  [picked, isCorrecting] = [[], correcting];
  drawSheet();
}

export function correct() {
  say("");
  resetSheet(true);
}

// Entering a table. The server turns what is entered into a position, and says what is amiss.

/** @typedef {{ name: string, title: string, prompt: string, hidden?: string }} Row */
/**
 * `hidden` counts the unknown cards at the bottom of a pile.
 * @typedef {{ rules: Rules, atStart: boolean, piles: Record<string, Card[]>, hidden: Record<string, number>, redeals: number | null }} Draft
 */

const dialog = byId("entry", HTMLDialogElement);
/** @type {Draft} */
let draft;
let current = "";

const dimInEntry = cardPicker(byId("entry-picker"), dialog, pickInEntry);

/** @returns {Row[]} */
function rows() {
  const { rules, atStart } = draft;
  const isCanfield = rules.game === "canfield";
  const columns = Array.from({ length: Number(rules.columns) }, (_, index) => ({
    name: `t${index + 1}`,
    title: `Column ${index + 1}`,
    prompt: atStart ? `Tap the card of column ${index + 1}.` : `Tap the cards of column ${index + 1}, the lowest first. Then tap the next pile.`,
  }));
  const base = { name: "base", title: "First home", prompt: "Tap the card that started the foundations." };
  const reserve = { name: "r", title: "Reserve", prompt: "Tap the reserve’s top card." };
  const first = [...isCanfield ? [base] : [], ...rules.reserve ? [atStart ? reserve : { ...reserve, hidden: "cards under it" }] : [], ...columns];
  if (atStart) return first;
  const down = { name: "down", title: "Down", prompt: "Tap the top card of each foundation that builds down." };
  return [
    ...first,
    { name: "up", title: "Up", prompt: "Tap the top card of each foundation that builds up." },
    ...isCanfield || rules.up_only ? [] : [down],
    { name: "w", title: "Waste", prompt: "Tap the cards of the waste that you know, the top one last.", hidden: "unknown under" },
    { name: "stock", title: "Stock", prompt: "Tap any cards of the stock that you know, the next one first. The rest are counted for you." },
  ];
}

/** @param {Card} card */
function pickInEntry(card) {
  const { piles } = draft;
  const wasHere = card !== UNSEEN && piles[current]?.includes(card);
  const holdsOne = draft.atStart || current === "base";
  const holdsTops = current === "up" || current === "down";
  for (const name of Object.keys(piles)) {
    const mayShare = (name === "base" && current === "up") || (name === "up" && current === "base");
    piles[name] = piles[name].filter((other) => other === UNSEEN || other !== card || mayShare);
  }
  if (holdsOne || !wasHere) {
    const kept = holdsOne ? [] : (piles[current] ?? []).filter((other) => !holdsTops || other[1] !== card[1]);
    piles[current] = [...kept, card];
  }
  if (holdsOne) current = rows().find(({ name }) => !piles[name]?.length)?.name ?? current;
  drawEntry();
}

/** @param {string} label @param {number | null} value @param {(value: number) => void} set */
function numberField(label, value, set) {
  const input = make("input", { type: "number", min: "0", inputMode: "numeric", value: `${value ?? 0}` });
  input.addEventListener("input", () => {
    set(input.valueAsNumber || 0);
    store("localStorage", "draft", draft);
  });
  return make("label", {}, label, input);
}

/** @param {string} [fault] */
function drawEntry(fault) {
  const { piles, hidden, atStart, rules } = draft;
  const all = rows();
  const row = all.find(({ name }) => name === current) ?? all[0];
  current = row.name;
  store("localStorage", "draft", draft);
  const hadFocus = byId("entry-piles").contains(document.activeElement);
  byId("entry-piles").replaceChildren(...all.map(({ name, title, hidden: label }) => {
    const button = make("button", { ariaPressed: `${name === current}` }, make("span", {}, title), ...(piles[name] ?? []).map((card) => chip(card)));
    button.dataset.row = name;
    button.addEventListener("click", () => {
      current = name;
      drawEntry();
    });
    return make("div", { className: "row" }, button, label ? numberField(label, hidden[name], (count) => hidden[name] = count) : "");
  }), !atStart && rules.passes ? numberField("Times that the waste may still be turned over", draft.redeals, (count) => draft.redeals = count) : "");
  const button = dialog.querySelector(`[data-row="${current}"]`);
  button?.scrollIntoView({ block: "nearest" });
  if (hadFocus && button instanceof HTMLElement) button.focus();

  const isDone = atStart && all.every(({ name }) => piles[name]?.length);
  Object.assign(byId("entry-prompt"), { className: fault ? "fault" : "", textContent: fault ?? (isDone ? "That is all. Press Play, or tap a pile to change it." : row.prompt) });
  byId("entry-start").ariaPressed = `${atStart}`;
  byId("entry-middle").ariaPressed = `${!atStart}`;
  byId("entry-unknown").hidden = atStart || !["r", "w", "stock"].includes(current);
  dimInEntry((card) => all.some(({ name }) => piles[name]?.includes(card)));
}

/** @param {Draft} first */
function openEntry(first) {
  [draft, current] = [first, ""];
  dialog.showModal();
  store("sessionStorage", "entering", true);
  drawEntry();
}

/** @param {Rules} rules @param {boolean} [atStart] @returns {Draft} */
function blank(rules, atStart = true) {
  return { rules, atStart, piles: {}, hidden: { r: Math.max(0, Number(rules.reserve) - 1) }, redeals: rules.passes ? Number(rules.passes) - 1 : null };
}

/** Enter a new game, or go on with one that was left half entered. @param {Rules} rules */
export function enter(rules) {
  openEntry({ ...blank(rules), ...stored("localStorage", "draft"), rules });
}

/** Enter the table again, starting from how it lies now. */
export function edit() {
  const first = { ...blank(table.rules, false), redeals: table.redeals };
  first.piles.base = table.rules.game === "canfield" ? [`${table.base}C`] : [];
  for (const { name, kind, cards } of table.piles) {
    if (kind === "up" || kind === "down") {
      first.piles[kind] = [...first.piles[kind] ?? [], ...cards.slice(-1)];
      if (kind === "up" && cards.length && first.piles.base.length) first.piles.base = cards.slice(0, 1);
      continue;
    }
    const known = cards.findIndex((card) => card !== UNSEEN);
    first.hidden[name] = known < 0 ? cards.length : known;
    const rest = cards.slice(first.hidden[name]);
    first.piles[name] = kind === "stock" ? rest.reverse() : rest;
  }
  openEntry(first);
}

async function finishEntry() {
  const piles = Object.fromEntries(rows().map(({ name }) => [name, draft.piles[name] ?? []]));
  try {
    const entered = await post("enter", { ...draft, piles });
    store("localStorage", "draft", null);
    dialog.close();
    show(entered, { isNew: true });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    drawEntry(error.message);
  }
}

export function startElsewhere() {
  for (const [id, atStart] of /** @type {const} */ ([["entry-start", true], ["entry-middle", false]])) {
    onClick(id, () => {
      draft.atStart = atStart;
      drawEntry();
    });
  }
  onClick("entry-unknown", () => pickInEntry(UNSEEN));
  onClick("entry-erase", () => {
    draft.piles[current]?.pop();
    drawEntry();
  });
  onClick("entry-clear", () => openEntry(blank(draft.rules, draft.atStart)));
  onClick("entry-done", () => inTurn(finishEntry));
  onChange(() => resetSheet(false));
  dialog.addEventListener("close", () => store("sessionStorage", "entering", false));
  const unfinished = stored("sessionStorage", "entering") && stored("localStorage", "draft");
  if (unfinished) openEntry(unfinished);
}
