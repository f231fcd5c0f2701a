// The clock, and the record of the games that were played and won in this browser.

import { byId, counted, make } from "./dom.js";
import { onChange, table } from "./game.js";
import { store, stored, storedUnder } from "./storage.js";

/**
 * What is kept of one deal under one set of rules. Only a game that `counts`, because it was played
 * here from its first move and not by the solver, can set `fastest` or `fewest`.
 * @typedef {object} Result
 * @property {string} rulesName
 * @property {number} seconds
 * @property {boolean} [counts]
 * @property {boolean} [played]
 * @property {boolean} [won]
 * @property {number} [fastest]
 * @property {number} [fewest]
 * @property {string} [day] The day whose deal this is.
 */

const KEY = "deal-";

/** @type {Result} */
export let result;

/** @param {Partial<Result>} changes */
export function updateResult(changes) {
  result = { ...result, ...changes };
  if (result.played || result.day) store("localStorage", KEY + table.deal, result);
  byId("clock").textContent = clockTime(result.seconds);
}

/** @param {number} seconds */
export function clockTime(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (/** @type {number} */ number) => `${number}`.padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}

/** Note that a deal, which is about to be shown, is that of a day. @param {Table} dealt @param {string} day */
export function markAsDaily(dealt, day) {
  store("localStorage", KEY + dealt.deal, { ...resultOf(dealt), day });
}

/** @param {Table} game @returns {Result} */
function resultOf({ deal, rulesName }) {
  return stored("localStorage", KEY + deal) ?? { rulesName, seconds: 0 };
}

/** @param {Table | undefined} before @param {boolean} isOther */
function follow(before, isOther) {
  if (isOther) {
    result = resultOf(table);
    const isFresh = !table.played.length && !table.canRedo;
    return updateResult(isFresh ? { seconds: 0, counts: true } : {});
  }
  updateResult({ played: result.played || table.played.length > 0 });
  if (table.status !== "won" || before?.status === "won") return;
  const bests = { fastest: Math.min(result.fastest ?? Infinity, result.seconds), fewest: Math.min(result.fewest ?? Infinity, table.cardMoves) };
  updateResult({ won: true, ...result.counts ? bests : {} });
}

/** The clock runs from the first move to the win, and only while the player can see the cards. */
function tick() {
  const isWatched = !document.hidden && !document.querySelector("dialog[open]");
  if (isWatched && table?.played.length && table.status !== "won") updateResult({ seconds: result.seconds + 1 });
}

/** @returns {Result[]} */
function playedResults() {
  return storedUnder(KEY).filter(({ played }) => played);
}

/** @param {Result[]} results */
function wins(results) {
  return results.filter(({ won }) => won).length;
}

/** Sum up the record under the rules that are on the table. */
export function recordInBrief() {
  const results = playedResults().filter(({ rulesName }) => rulesName === table.rulesName);
  return results.length ? `You have won ${wins(results)} of ${counted(results.length, "deal")}.` : "";
}

/** Return the whole record as a table, with a row for each set of rules. */
export function recordParts() {
  const results = playedResults();
  if (!results.length) return [make("p", {}, "No game has been played yet.")];
  const rows = [...new Set(results.map(({ rulesName }) => rulesName))].sort().map((name) => {
    const own = results.filter(({ rulesName }) => rulesName === name);
    const least = (/** @type {"fastest" | "fewest"} */ key) => own.reduce((best, each) => Math.min(best, each[key] ?? Infinity), Infinity);
    const bests = least("fewest") < Infinity ? [clockTime(least("fastest")), `${least("fewest")}`] : ["–", "–"];
    return make("tr", {}, make("th", { scope: "row" }, name), ...[`${wins(own)} of ${own.length}`, ...bests].map((text) => make("td", {}, text)));
  });
  const head = make("tr", {}, ...["Game", "Won", "Best time", "Fewest moves"].map((text) => make("th", { scope: "col" }, text)));
  const daily = wins(results.filter(({ day }) => day));
  return [make("table", {}, head, ...rows), ...daily ? [make("p", {}, `Deals of the day won: ${daily}.`)] : []];
}

export function startRecord() {
  onChange(follow);
  setInterval(tick, 1000);
}
