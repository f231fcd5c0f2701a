// Starts the table: finds the game to show, and keeps the parts around the board up to date.

import { addressedLink } from "./address.js";
import { clearMarks, describe, draw, lessMotion, msUntilLanded } from "./board.js";
import { newDeal, openDealing, startDealing } from "./dealing.js";
import { openRules, startDialogs } from "./dialogs.js";
import { TRAYS, UNSEEN, byId, counted, isArrow, keyOf, make, onClick, openTray, remark, say, speakers, turnList } from "./dom.js";
import { startEntry } from "./entry.js";
import { Refusal, command, inTurn, onChange, post, retrace, switchTo, table, trail } from "./game.js";
import { putBack, touchPile } from "./hands.js";
import { startNaming } from "./naming.js";
import { clockTime, recordInBrief, result, startRecord } from "./record.js";
import { hint, pause, startSolver } from "./solver.js";
import { recentGames, store, stored } from "./storage.js";
import { connect } from "./transport.js";
import { celebrate, endCelebration } from "./victory.js";

/** @param {Table | undefined} before */
function drawTable(before) {
  const isNewDeal = before?.deal !== table.deal && !(table.real && before?.real);
  const moves = counted(table.cardMoves, "move");
  document.title = `${table.dealName} · ${table.rulesName}`;
  byId("loading").hidden = true;
  byId("deal-name").textContent = result.day ? `Deal of ${result.day}` : table.dealName;
  byId("rules-name").textContent = table.rulesName;
  byId("count").textContent = moves;
  byId("score").textContent = `${table.home} home`;
  byId("undo").ariaDisabled = `${!table.played.length && !trail.past.length}`;
  byId("redo").ariaDisabled = `${!table.canRedo && !trail.future.length}`;
  clearMarks();
  endCelebration();
  draw(!isNewDeal ? "move" : table.played.length ? "still" : "deal");
  byId("won").hidden = table.status !== "won";
  if (table.status === "won") {
    byId("won-in").textContent = moves;
    byId("won-time").textContent = result.seconds ? ` in ${clockTime(result.seconds)}` : "";
    byId("won-record").textContent = recordInBrief();
    if (!lessMotion.matches) celebrate(msUntilLanded());
  }
  drawMemory();
  sayStatus();
}

function sayStatus() {
  /** @type {Partial<Record<Table["status"], Offer[]>>} */
  const offers = {
    "can-finish": [{ label: "Finish", take: () => command("finish") }],
    "stuck": [{ label: "Undo", take: () => retrace("undo"), style: "" }, { label: "New deal", take: () => openDealing() }],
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
  "z": () => retrace("undo"),
  "y": () => retrace("redo"),
  "h": hint,
  "p": () => inTurn(() => /** @type {HTMLElement | null} */ (document.querySelector("#offers .primary"))?.click()),
  "t": () => inTurn(() => remark(`${table.piles.map(describe).join(". ")}.`)),
  "n": () => byId("new").click(),
  "?": () => inTurn(openRules),
  "escape": () => inTurn(putBack),
};
const REPEATING_KEYS = ["d", "z", "y", "p"];

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (event.defaultPrevented || event.altKey || document.querySelector("dialog[open]")) return;
  if (isArrow(event) && !document.activeElement?.closest("aside")) {
    event.preventDefault();
    return byId("board").querySelector("button")?.focus();
  }
  const key = keyOf(event) === "z" && event.shiftKey ? "y" : keyOf(event);
  const isChord = (event.ctrlKey || event.metaKey) && key !== "z" && key !== "y";
  if (isChord || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  if (event.repeat && !REPEATING_KEYS.includes(key)) return;
  if (key !== "p") pause();
  KEYS[key]();
}

/** @param {string} link @returns {Promise<Table>} */
function linked(link) {
  return post("play", { game: link, command: "show" });
}

/**
 * Show the game for an address with no link: the one that `serve` was given, or the last one played.
 * A given game opens just as it was given, and is resumed only on a later visit to the same server.
 * @param {Setup} setup
 */
async function openUsualGame({ start, rules, run }) {
  const last = recentGames().find((game) => start
    ? game.deal === start.deal && !start.played.length
    : !rules || Object.keys(game.rules).every((name) => JSON.stringify(game.rules[name]) === JSON.stringify(rules[name])));
  const unfinished = last && last.status !== "won" ? await linked(last.link).catch(() => null) : null;
  if (start && stored("localStorage", "run") !== run) {
    store("localStorage", "run", run);
    switchTo(start);
    if (unfinished?.played.length) say("You have an earlier game of this deal.", [{ label: "Go on with it", take: () => inTurn(() => switchTo(unfinished, true)), style: "" }]);
  } else {
    switchTo(unfinished ?? start ?? await newDeal(rules ?? last?.rules ?? {}));
  }
}

/** @param {string} link @param {Setup} setup */
async function openLink(link, setup) {
  try {
    await (link ? linked(link).then((game) => switchTo(game)) : openUsualGame(setup));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await (table ? switchTo(table) : openUsualGame(setup));
    remark(`That link does not open. ${error.message}`, "fault");
  }
}

await connect((fraction) => byId("loading-bar", HTMLProgressElement).value = fraction);
/** @type {Setup} */
const setup = await post("setup", {});
startRecord();
startDialogs();
onChange(drawTable);
speakers.push(sayStatus);
startSolver();
startNaming();
startDealing(setup);
openTray(stored("sessionStorage", "tray") ?? "");
for (const tray of TRAYS) {
  onClick(`show-${tray}`, () => {
    openTray(document.body.dataset.tray === tray ? "" : tray);
    store("sessionStorage", "tray", document.body.dataset.tray);
  });
}
onClick("undo", () => retrace("undo"));
onClick("redo", () => retrace("redo"));
for (const part of document.querySelectorAll("main, nav")) part.addEventListener("pointerdown", pause);
document.addEventListener("keydown", onKey);
addEventListener("hashchange", ({ newURL }) => inTurn(() => openLink(new URL(newURL).hash.slice(1), setup)));
new ResizeObserver(() => {
  endCelebration();
  if (table) draw("still");
}).observe(byId("board"));
inTurn(() => openLink(addressedLink(), setup));
startEntry();
