// The dialog in which a new deal and its rules are chosen. The server lists the rules' fields.

import { SUITS, byId, make, onClick } from "./dom.js";
import { enter } from "./entry.js";
import { Refusal, complain, inTurn, post, switchTo, table } from "./game.js";
import { markAsDaily } from "./record.js";

const BY_SUIT = "by suit";
/** These kinds give another deal each time, so only they stay chosen for the next. */
const LASTING_KINDS = ["random", "winnable", "grade"];

const dialog = byId("dealing", HTMLDialogElement);
const form = byId("deal-form", HTMLFormElement);
const ruleChoice = byId("rule-choice", HTMLDetailsElement);
/** @type {Setup} */
let setup;
let usualKind = "random";
/** The deal last made here, with its rules as chosen: they may name a policy, where it has heights. */
let lastDealt = { deal: "", rules: /** @type {Rules} */ ({}) };
let dealing = new AbortController();

/** @param {string} name */
function control(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

/** @param {string} name @param {string} label @param {[unknown, string][]} choices */
function selectRow(name, label, choices) {
  const options = choices.map(([value, words]) => make("option", { value: JSON.stringify(value) }, words));
  const isWide = choices.some(([, words]) => words.length > 10);
  return make("label", { className: isWide ? "wide" : "" }, label, make("select", { name }, ...options));
}

/** @param {RuleField} field */
function fieldRows({ name, label, kind, note = "", choices = [] }) {
  if (kind === "switch") return [make("label", {}, make("span", {}, label, make("small", {}, note)), make("input", { name, type: "checkbox" }))];
  if (kind === "number") return [make("label", {}, label, make("input", { name, inputMode: "numeric", autocomplete: "off", placeholder: note }))];
  if (kind === "choice") return [selectRow(name, label, choices)];
  /** @type {[unknown, string][]} */
  const heights = choices.flatMap(([value]) => typeof value === "string" ? [] : [[value, `${value ?? "any"}`]]);
  const suits = Object.entries(SUITS).map(([suit, [, plural]]) => selectRow(`${name}-${suit}`, `… of ${plural}`, heights));
  return [selectRow(name, label, [...choices, [BY_SUIT, BY_SUIT]]), ...suits];
}

/** @param {Rules} rules */
function fillForm(rules) {
  for (const { name, kind } of setup.fields) {
    const value = rules[name];
    if (kind === "switch") control(name).checked = Boolean(value);
    else if (kind === "number") control(name).value = `${value ?? ""}`;
    else control(name).value = JSON.stringify(value instanceof Object ? BY_SUIT : value);
    if (value instanceof Object) {
      for (const [suit, height] of Object.entries(value)) control(`${name}-${suit}`).value = JSON.stringify(height);
    }
  }
  followChoices();
}

/** @param {string} name */
function selected(name) {
  return JSON.parse(control(name).value);
}

/** @param {RuleField} field */
function chosenValue({ name, kind }) {
  if (kind === "switch") return control(name).checked;
  if (kind === "number") {
    const typed = control(name).value.trim();
    return /^\d+$/.test(typed) ? Number(typed) : typed || null; // The server refuses other text by name.
  }
  if (selected(name) !== BY_SUIT) return selected(name);
  return Object.fromEntries(Object.keys(SUITS).map((suit) => [suit, selected(`${name}-${suit}`)]));
}

/** @returns {Rules} */
function chosenRules() {
  return Object.fromEntries(setup.fields.map((field) => [field.name, chosenValue(field)]));
}

/** Show the fields that the chosen rules need, and have the server name the rules or refuse them. */
function followChoices() {
  const rules = chosenRules();
  for (const row of byId("rule-fields").querySelectorAll("label")) {
    const [name, suit] = row.control?.getAttribute("name")?.split("-") ?? [];
    row.hidden = Boolean(suit) && !(rules[name] instanceof Object);
  }
  inTurn(() => checkRules(rules));
}

/** @param {Rules} rules @returns {Promise<boolean>} Whether they can be played. */
async function checkRules(rules) {
  const { name = "not playable", fault = "" } = await post("rules", { rules }).catch((error) => ({ fault: error.message }));
  byId("rule-summary").textContent = name;
  byId("deal-fault").textContent = fault;
  return !fault;
}

/** @param {boolean} [toChangeRules] Whether to offer the same deal, under new rules. */
export function openDealing(toChangeRules = false) {
  fillForm({ ...table.rules, ...lastDealt.deal === table.deal ? lastDealt.rules : {} });
  const seed = toChangeRules ? table.seed : null;
  control("kind").value = seed ? "number" : usualKind;
  control("number").value = seed ?? "";
  ruleChoice.open = toChangeRules;
  dialog.showModal();
  if (toChangeRules) ruleChoice.scrollIntoView();
}

/** Deal at random, or as `wishes` say. @param {Rules} rules @param {object} [wishes] @param {AbortSignal} [search] @returns {Promise<Table>} */
export async function newDeal(rules, wishes, search) {
  const dealt = await post(search ? "pick" : "deal", { rules, ...wishes }, search);
  lastDealt = { deal: dealt.deal, rules };
  return dealt;
}

/** @param {string} kind @param {Rules} rules @param {AbortSignal} cancel */
async function dealOfKind(kind, rules, cancel) {
  if (kind === "random") return newDeal(rules);
  if (kind === "number") return newDeal(rules, { seed: control("number").value });
  if (kind === "winnable") return newDeal(rules, { winnable: true }, cancel);
  if (kind === "grade") return newDeal(rules, { grade: control("grade").value }, cancel);
  const day = new Date().toISOString().slice(0, 10); // In UTC, so that it changes for everybody at once.
  const dealt = await newDeal(rules, { day }, cancel);
  markAsDaily(dealt, day);
  return dealt;
}

/** It waits for no turn, so that closing the dialog can cancel it and free the table at once. */
async function deal() {
  const [kind, rules] = [control("kind").value, chosenRules()];
  dealing.abort();
  const { signal } = dealing = new AbortController();
  byId("deal").textContent = "Dealing…";
  try {
    if (!await checkRules(rules)) {
      ruleChoice.open = true;
      return;
    }
    if (kind === "elsewhere") await post("form", { rules }); // It refuses rules that real cards cannot follow.
    const dealt = kind === "elsewhere" ? null : await dealOfKind(kind, rules, signal);
    await inTurn(() => {
      if (signal.aborted || !dialog.open) return;
      if (LASTING_KINDS.includes(kind)) usualKind = kind;
      dialog.close();
      return dealt ? switchTo(dealt, true) : enter(rules);
    });
  } catch (error) {
    if (error instanceof Refusal) byId("deal-fault").textContent = error.message;
    else complain(error);
  } finally {
    if (signal === dealing.signal) byId("deal").textContent = "Deal";
  }
}

/** @param {Setup} given */
export function startDealing(given) {
  setup = given;
  const [gameRow, ...otherRows] = setup.fields.flatMap(fieldRows);
  byId("game-field").replaceChildren(gameRow);
  byId("rule-fields").replaceChildren(...otherRows);
  byId("grade").replaceChildren(...setup.grades.map((grade) => make("option", {}, grade)));
  byId("grade-meaning").textContent = setup.gradeMeaning;
  // Using a kind's own field chooses that kind. Merely tabbing through the field does not.
  for (const kind of ["grade", "number"]) {
    for (const use of ["input", "pointerdown"]) byId(kind).addEventListener(use, () => control("kind").value = kind);
  }
  const standardRules = () => fillForm(setup.games[selected("game")]);
  byId("game-field").addEventListener("change", standardRules);
  byId("rule-fields").addEventListener("change", followChoices);
  onClick("standard-rules", standardRules);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    deal();
  });
  dialog.addEventListener("close", () => dealing.abort());
  for (const id of ["new", "play-again"]) onClick(id, () => inTurn(() => dialog.open || openDealing()));
}
