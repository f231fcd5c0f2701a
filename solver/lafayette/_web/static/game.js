// The game as the server last showed it, and the requests that change it or ask about it.
// The server keeps nothing: each request carries the game's link, so any may be sent again.

import { setAddress } from "./address.js";
import { byId, remark } from "./dom.js";
import { remember, store, stored } from "./storage.js";
import { request, search } from "./transport.js";

const RETRY_MS = 1000;
const MOST_UNDO_STEPS = 200; // Beyond them, Undo goes on one move at a time.

/**
 * Where Undo and Redo lead, nearest last. Each entry lists the moves played by then, so one step
 * can span a restart, a finish, or the turns of a hint.
 * @typedef {{ past: string[][], future: string[][] }} Trail
 */
/** @typedef {(before: Table | undefined, isOther: boolean) => void} Listener */

/** Set before any listener is called or any input is taken. @type {Table} */
export let table;
/** @type {Trail} */
export let trail = { past: [], future: [] };
/** @type {Listener[]} */
const listeners = [];
let queue = Promise.resolve();
let questions = new AbortController();

/** The server's reason for not doing something. */
export class Refusal extends Error {}

/** Listen for changes. `isOther` says that the cards themselves changed, not just their places. @param {Listener} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * Send a request, again and again if need be, until the server answers.
 * @param {string} route
 * @param {object} body
 * @param {AbortSignal} [cancel] Given for a search, and only for a search.
 * @returns {Promise<any>}
 */
export async function post(route, body, cancel) {
  const text = JSON.stringify(body);
  for (;;) {
    cancel?.throwIfAborted();
    const reply = await (cancel ? search(route, text, cancel) : request(route, text));
    cancel?.throwIfAborted();
    byId("offline").hidden = reply !== null;
    if (reply?.ok) return JSON.parse(reply.text);
    if (reply) throw new Refusal(reply.text);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

/** Say a refusal. Anything else but a cancelled search is a bug. @param {unknown} error */
export function complain(error) {
  if (error instanceof Refusal) remark(error.message, "fault");
  else if (!(error instanceof DOMException && error.name === "AbortError")) reportError(error);
}

/**
 * Do something once all earlier input has been answered, so that quick input is never lost.
 * While the server is away, new input is not stored up to be played blind.
 * @param {() => unknown} step
 */
export function inTurn(step) {
  if (byId("offline").hidden) queue = queue.then(step).then(() => {}, complain);
  return queue;
}

/** @param {string} name @param {object} [details] @returns {Promise<Table>} */
function tableAfter(name, details) {
  return post("play", { game: table.link, command: name, ...details });
}

/**
 * Give the controller a command now. Call it inside `inTurn`.
 * @param {string} name
 * @param {object} [details]
 * @param {boolean} [joinsLast] Whether Undo takes it back together with the command before.
 */
export async function send(name, details, joinsLast = false) {
  const next = await tableAfter(name, details);
  if (next.played.length !== table.played.length && !joinsLast) {
    trail = { past: [...trail.past, table.played].slice(-MOST_UNDO_STEPS), future: [] };
  }
  show(next);
}

/** @param {string} name @param {object} [details] */
export function command(name, details) {
  return inTurn(() => send(name, details));
}

/** Go back to when this many moves had been played. Call it inside `inTurn`. @param {number} count */
export async function goBack(count) {
  const next = await tableAfter("go_to", { count });
  const lastEarlier = trail.past.findLastIndex((moves) => moves.length < count);
  trail = { past: trail.past.slice(0, lastEarlier + 1), future: [] };
  show(next);
}

/** Give a real card its right name. Call it inside `inTurn`. @param {Card} wrong @param {Card} right */
export async function correctCard(wrong, right) {
  const next = await tableAfter("correct", { wrong, right });
  trail = { past: [], future: [] };
  display(next, table, true);
}

/** @param {"undo" | "redo"} direction */
export function retrace(direction) {
  inTurn(async () => {
    const [ahead, behind] = direction === "undo" ? [trail.past, trail.future] : [trail.future, trail.past];
    const next = await (ahead.length ? tableAfter("restore", { moves: ahead.at(-1) }) : tableAfter(direction));
    ahead.pop();
    behind.push(table.played);
    show(next);
  });
}

/**
 * Ask about the game as it stands. If it changes first, the question is cancelled.
 * @param {string} question
 * @returns {Promise<Answer>}
 */
export function ask(question) {
  return post("ask", { game: table.link, question }, questions.signal);
}

/** @param {Table} next The same game, after a command. */
function show(next) {
  display(next, table, false);
}

/**
 * Put another game on the table. The old one stays among the recent ones.
 * @param {Table} next
 * @param {boolean} [isNew] Whether the old one also stays in the browser's history.
 */
export function switchTo(next, isNew = false) {
  const kept = stored("sessionStorage", "trail");
  trail = kept?.link === next.link ? kept.trail : { past: [], future: [] };
  display(next, undefined, true, isNew);
}

/** @param {Table} next @param {Table | undefined} replaced @param {boolean} isOther @param {boolean} [isNew] */
function display(next, replaced, isOther, isNew = false) {
  const before = /** @type {Table | undefined} */ (table);
  questions.abort();
  questions = new AbortController();
  table = next;
  remember(next, replaced);
  store("sessionStorage", "trail", { link: next.link, trail });
  setAddress(next.link, isNew);
  for (const listener of listeners) listener(before, isOther);
}
