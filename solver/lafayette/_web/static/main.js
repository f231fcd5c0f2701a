// Starts the table: finds the game to show, and keeps the parts around the board up to date.

import { celebrate, clearMarks, describe, draw } from "./board.js";
import { newDeal, openDealing, openRules, startDialogs } from "./dialogs.js";
import { TRAYS, UNSEEN, byId, counted, make, onClick, openTray, remark, say, speakers, turnList } from "./dom.js";
import { startElsewhere } from "./elsewhere.js";
import { Refusal, addressedLink, command, inTurn, onChange, post, recentGames, show, store, stored, table } from "./game.js";
import { putBack, touchPile } from "./hands.js";
import { hint, pause, startSolver } from "./solver.js";
import { connect } from "./transport.js";

/** @param {Table | undefined} before */
function drawTable(before) {
  const isNewDeal = before?.deal !== table.deal && !(table.real && before?.real);
  document.title = `${table.dealName} · ${table.rulesName}`;
  byId("deal-name").textContent = table.dealName;
  byId("rules-name").textContent = table.rulesName;
  byId("count").textContent = counted(table.cardMoves, "move");
  byId("undo").ariaDisabled = `${!table.played.length}`;
  byId("redo").ariaDisabled = `${!table.canRedo}`;
  byId("won").hidden = table.status !== "won";
  byId("won-in").textContent = `All 52 cards are home in ${counted(table.cardMoves, "move")}.`;
  clearMarks();
  draw(!isNewDeal ? "move" : table.played.length ? "still" : "deal");
  if (table.status === "won") celebrate();
  drawMemory();
  sayStatus();
}

function sayStatus() {
  /** @type {Partial<Record<Table["status"], Offer[]>>} */
  const offers = {
    "can-finish": [{ label: "Finish", take: () => command("finish") }],
    "stuck": [{ label: "Undo", take: () => command("undo"), style: "" }, { label: "New deal", take: () => openDealing() }],
  };
  say(table.said, offers[table.status], table.status === "stuck" ? "fault" : "");
}

function drawMemory() {
  const { thisPass, nextPass } = table;
  const title = nextPass.length ? "The next pass offers the underlined cards" : "The last pass offers the underlined cards";
  const parts = [make("h2", {}, title), turnList(nextPass.length ? nextPass : thisPass)];
  const toCome = thisPass.map((turn) => turn.slice(-1));
  if (nextPass.length && toCome.some(([card]) => card !== UNSEEN)) {
    parts.push(make("div", { className: "row" }, make("h2", {}, "To come"), turnList(toCome)));
  }
  byId("memory").replaceChildren(...nextPass.length || thisPass.length ? parts : [make("h2", {}, "No turn of the stock is left.")]);
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  "d": () => touchPile("stock"),
  "w": () => touchPile("w"),
  "r": () => touchPile("r"),
  ...Object.fromEntries([..."1234567"].map((number) => [number, () => touchPile(`t${number}`)])),
  "z": () => byId("undo").click(),
  "y": () => byId("redo").click(),
  "h": hint,
  "p": () => inTurn(() => /** @type {HTMLElement | null} */ (document.querySelector("#offers .primary"))?.click()),
  "t": () => inTurn(() => remark(`${table.piles.map(describe).join(". ")}.`)),
  "n": () => byId("new").click(),
  "?": () => inTurn(openRules),
  "escape": () => inTurn(putBack),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typed = event.key.toLowerCase();
  const key = typed === "z" && event.shiftKey ? "y" : typed;
  const isChord = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  if (isChord || !(key in KEYS) || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (key !== "p") pause();
  KEYS[key]();
}

/** @param {string} link @returns {Promise<Table>} */
function linked(link) {
  return post("play", { game: link, command: "show" });
}

/** With no link: the game that `serve` was given or the last one played, as it was left. @param {Setup} setup */
async function usualGame({ start, rules }) {
  const last = recentGames().find((game) => start
    ? game.deal === start.deal && !start.played.length
    : !rules || Object.keys(rules).every((name) => JSON.stringify(game.rules[name]) === JSON.stringify(rules[name])));
  const resumed = last && last.status !== "won" && await linked(last.link).catch(() => null);
  return resumed || start || newDeal(rules ?? last?.rules ?? {});
}

/** @param {string} link @param {Setup} setup */
async function openLink(link, setup) {
  try {
    show(await (link ? linked(link) : usualGame(setup)), { isOther: true });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    show(table ?? await usualGame(setup), { isOther: true });
    throw new Refusal(`That link does not open. ${error.message}`);
  }
}

await connect(() => {});
/** @type {Setup} */
const setup = await post("setup", {});
onChange(drawTable);
speakers.push(sayStatus);
startSolver();
startElsewhere();
startDialogs(setup);
openTray(stored("sessionStorage", "tray") ?? "memory");
for (const tray of TRAYS) {
  onClick(`show-${tray}`, () => {
    openTray(document.body.dataset.tray === tray ? "" : tray);
    store("sessionStorage", "tray", document.body.dataset.tray);
  });
}
for (const name of ["undo", "redo"]) onClick(name, () => command(name));
for (const part of document.querySelectorAll("main, nav")) part.addEventListener("pointerdown", pause);
document.addEventListener("keydown", onKey);
addEventListener("hashchange", ({ newURL }) => inTurn(() => openLink(new URL(newURL).hash.slice(1), setup)));
inTurn(() => openLink(addressedLink(), setup));
