// The menu, the rules, and the choice of a new deal.

import { SUITS, byId, counted, make, onClick, remark, spoken } from "./dom.js";
import { correct, edit, enter } from "./elsewhere.js";
import { Refusal, command, inTurn, post, recentGames, show, table } from "./game.js";

const BY_SUIT = "by suit";
const LARGEST_FILE = 100_000;

const menu = byId("menu", HTMLDialogElement);
const dealing = byId("dealing", HTMLDialogElement);
const form = byId("deal-form", HTMLFormElement);
/** @type {RuleField[]} */
let fields = [];
/** The deal last made here, with its rules as chosen: they may name a policy, where it has heights. */
let lastDealt = { deal: "", rules: /** @type {Rules} */ ({}) };

/** @returns {Promise<{ rules: string[], history: string[] }>} */
function record() {
  return post("record", { game: table.link });
}

async function openMenu() {
  const { history } = await record();
  byId("link", HTMLInputElement).value = `${location.href.split("#")[0]}#${table.link}`;
  byId("copy").textContent = "Copy";
  byId("correct").hidden = byId("edit").hidden = !table.real;
  byId("history").replaceChildren(...history.map((text) => make("li", {}, ...spoken(text))));
  const others = recentGames().filter(({ link }) => link !== table.link).map((game) => {
    const state = game.status === "won" ? "won" : counted(game.cardMoves, "move");
    return make("li", {}, make("a", { href: `#${game.link}`, onclick: () => menu.close() }, `${game.dealName}, ${game.rulesName}: ${state}`));
  });
  byId("recent").replaceChildren(...others.length ? others : [make("li", {}, "None yet.")]);
  menu.showModal();
}

export async function openRules() {
  const { rules } = await record();
  byId("rules-title").textContent = `The rules of ${table.rulesName}`;
  byId("rule-lines").replaceChildren(...rules.map((line) => make("li", {}, line)));
  byId("rules", HTMLDialogElement).showModal();
}

async function save() {
  const { name, saved } = await post("save", { game: table.link });
  const href = URL.createObjectURL(new Blob([saved], { type: "application/json" }));
  make("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  remark(`Saved as ${name}. It opens here, and with lafayette play --moves.`);
}

/** @param {File} file */
async function open(file) {
  if (file.size > LARGEST_FILE) throw new Refusal(`${file.name} is too large for a saved game.`);
  const content = btoa(Array.from(new Uint8Array(await file.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
  show(await post("open", { content }), { isNew: true });
}

async function copyLink() {
  const link = byId("link", HTMLInputElement);
  link.select();
  // Only a page on loopback or HTTPS has a clipboard.
  const isCopied = await navigator.clipboard?.writeText(link.value).then(() => true, () => false);
  byId("copy").textContent = isCopied ? "Copied" : "Selected";
}

/** @param {string} name */
function control(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/** @param {string} name @param {string} label @param {[unknown, string][]} choices */
function selectRow(name, label, choices) {
  const options = choices.map(([value, words]) => make("option", { value: JSON.stringify(value) }, words));
  return make("label", {}, label, make("select", { name }, ...options));
}

/** @param {RuleField} field */
function fieldRows({ name, label, choices, most }) {
  if (!choices) {
    const kind = most ? { type: "number", min: "1", max: `${most}`, placeholder: "unlimited" } : { type: "checkbox" };
    return [make("label", {}, label, make("input", { name, ...kind }))];
  }
  if (name !== "meet") return [selectRow(name, label, choices)];
  const heights = choices.filter(([value]) => typeof value !== "string");
  const suits = Object.entries(SUITS).map(([suit, [, plural]]) => selectRow(`meet-${suit}`, `… of ${plural}`, heights));
  return [selectRow(name, label, [...choices, [BY_SUIT, BY_SUIT]]), ...suits];
}

/** @param {Rules} rules */
function fillForm(rules) {
  for (const { name, standard, choices, most, inCanfield } of fields) {
    const value = name in rules && (inCanfield || rules.game !== "canfield") ? rules[name] : standard;
    if (value && typeof value === "object") {
      control(name).value = JSON.stringify(BY_SUIT);
      for (const [suit, height] of Object.entries(value)) control(`${name}-${suit}`).value = JSON.stringify(height);
    } else if (choices) control(name).value = JSON.stringify(value);
    else if (most) control(name).value = `${value ?? ""}`;
    else control(name).checked = value !== standard;
  }
  followChoices();
}

/** The rules that the form shows. @returns {Rules} */
function chosenRules() {
  /** @param {string} name */
  const selected = (name) => JSON.parse(control(name).value);
  const shown = fields.filter(({ inCanfield }) => inCanfield || selected("game") !== "canfield");
  return Object.fromEntries(shown.map(({ name, standard, choices, most }) => {
    if (!choices) return [name, most ? control(name).valueAsNumber || null : control(name).checked !== standard];
    const bySuit = () => Object.fromEntries(Object.keys(SUITS).map((suit) => [suit, selected(`${name}-${suit}`)]));
    return [name, selected(name) === BY_SUIT ? bySuit() : selected(name)];
  }));
}

/** Sum up the chosen rules, and hide the fields that have no part in them. */
function followChoices() {
  const rules = chosenRules();
  const changes = fields.filter(({ name, standard }) => name !== "game" && name in rules && rules[name] !== standard).length;
  const game = fields[0].choices?.find(([value]) => value === rules.game)?.[1];
  byId("rule-summary").textContent = changes ? `${game}, with ${counted(changes, "change")}` : `standard ${game}`;
  for (const row of byId("rule-fields").querySelectorAll("label")) {
    const [name, suit] = row.control?.getAttribute("name")?.split("-") ?? [];
    row.hidden = suit ? !(rules[name] instanceof Object) : !(name in rules);
  }
}

/** @param {boolean} [toChangeRules] Then the same deal is offered, under the new rules. */
export function openDealing(toChangeRules = false) {
  fillForm(lastDealt.deal === table.deal ? lastDealt.rules : table.rules);
  byId("deal-fault").textContent = "";
  byId("rule-choice", HTMLDetailsElement).open = toChangeRules;
  if (toChangeRules && table.seed) [control("kind").value, control("number").value] = ["number", table.seed];
  dealing.showModal();
  if (toChangeRules) byId("rule-choice").scrollIntoView();
}

/** @param {Rules} rules @param {object} [wishes] @returns {Promise<Table>} */
export async function newDeal(rules, wishes) {
  const dealt = await (wishes && !("seed" in wishes) ? post("pick", { rules, ...wishes }, new AbortController().signal) : post("deal", { rules, ...wishes }));
  lastDealt = { deal: dealt.deal, rules };
  return dealt;
}

async function deal() {
  const [kind, rules, button] = [control("kind").value, chosenRules(), byId("deal")];
  /** @type {Record<string, object>} */
  const wishes = { winnable: { winnable: true }, grade: { grade: control("grade").value }, number: { seed: control("number").value } };
  button.textContent = "Dealing…";
  try {
    const dealt = await newDeal(rules, wishes[kind]); // Which also checks the rules.
    dealing.close();
    if (kind === "elsewhere") return enter(rules);
    show(dealt, { isNew: true });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    byId("deal-fault").textContent = error.message;
  } finally {
    button.textContent = "Deal";
  }
}

/** @param {Setup} setup */
export function startDialogs(setup) {
  fields = setup.fields;
  byId("rule-fields").replaceChildren(...fields.flatMap(fieldRows));
  byId("grade").replaceChildren(...setup.grades.map((grade) => make("option", {}, grade)));
  byId("grade-meaning").textContent = setup.gradeMeaning;
  for (const kind of ["grade", "number"]) byId(kind).addEventListener("focus", () => control("kind").value = kind);
  form.addEventListener("change", followChoices);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    inTurn(() => dealing.open && deal());
  });
  onClick("standard-rules", () => fillForm({ game: chosenRules().game }));
  for (const id of ["new", "play-again"]) onClick(id, () => inTurn(() => openDealing()));
  onClick("open-menu", () => inTurn(openMenu));
  onClick("copy", copyLink);

  const file = byId("file", HTMLInputElement);
  file.addEventListener("change", () => {
    for (const chosen of file.files ?? []) inTurn(() => open(chosen).finally(() => file.value = ""));
  });
  const actions = {
    "restart": () => command("restart"),
    "open-rules": () => inTurn(openRules),
    "change-rules": () => openDealing(true),
    "save": () => inTurn(save),
    "open": () => file.click(),
    correct,
    edit,
  };
  for (const [id, action] of Object.entries(actions)) {
    onClick(id, () => {
      byId(id).closest("dialog")?.close();
      action();
    });
  }
}
