// The game as the server last showed it, and every request to the server.
// The server keeps nothing: each request carries the game's link, so any may be sent again.

import { byId, remark } from "./dom.js";
import { request, search } from "./transport.js";

const RETRY_MS = 1000;
const MOST_RECENT = 12;

/** Set before any listener is called or any input is taken. @type {Table} */
export let table;
/** @type {((before: Table | undefined) => void)[]} */
const listeners = [];
let queue = Promise.resolve();
let questions = new AbortController();

/** The server's reason for not doing something. */
export class Refusal extends Error {}

/** @param {(before: Table | undefined) => void} listener */
export function onChange(listener) {
  listeners.push(listener);
}

/**
 * Send a request, again and again if need be, until the server answers.
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal} [cancel]
 * @returns {Promise<any>}
 */
export async function post(path, body, cancel) {
  for (;;) {
    const text = JSON.stringify(body);
    const reply = await (cancel ? search(path, text, cancel) : request(path, text));
    cancel?.throwIfAborted();
    byId("offline").hidden = reply !== null;
    if (reply?.ok) return JSON.parse(reply.text);
    if (reply) throw new Refusal(reply.text);
    await new Promise((resume) => setTimeout(resume, RETRY_MS));
  }
}

/** Say a refusal. Anything else but a cancelled question is a bug. @param {unknown} error */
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

/** Give the controller a command now. Call it inside `inTurn`. @param {string} name @param {object} [details] */
export async function send(name, details = {}) {
  show(await post("play", { game: table.link, command: name, ...details }));
}

/** @param {string} name @param {object} [details] */
export function command(name, details) {
  return inTurn(() => send(name, details));
}

/**
 * Ask about the game as it stands. If it changes first, the question is cancelled.
 * @param {string} question
 * @returns {Promise<Answer>}
 */
export function ask(question) {
  return post("ask", { game: table.link, question }, questions.signal);
}

/**
 * Make this the game on the table.
 * @param {Table} next
 * @param {{ isNew?: boolean, isOther?: boolean }} [how] Either leaves the old game among the
 *   recent ones, and a new game also leaves it in the browser's history.
 */
export function show(next, { isNew = false, isOther = isNew } = {}) {
  const before = /** @type {Table | undefined} */ (table);
  questions.abort();
  questions = new AbortController();
  table = next;
  remember(next, isOther ? undefined : before);
  if (isNew && before) history.pushState(null, "", `#${next.link}`);
  updateAddress();
  for (const listener of listeners) listener(before);
}

let addressTimer = 0;

/** Browsers ignore or refuse an address that changes too often, so it is tried until it holds. */
function updateAddress() {
  clearTimeout(addressTimer);
  try {
    history.replaceState(null, "", `#${table.link}`);
  } catch {
    // The timer tries again.
  }
  const isStale = location.hash !== `#${table.link}`;
  store("sessionStorage", "address", isStale ? { stale: location.hash, link: table.link } : null);
  if (isStale) addressTimer = setTimeout(updateAddress, RETRY_MS);
}

/** The game that the address names, or the one that it was about to name. @returns {string} */
export function addressedLink() {
  const pending = stored("sessionStorage", "address");
  return pending?.stale === location.hash ? pending.link : location.hash.slice(1);
}

/** @typedef {Pick<Table, "link" | "deal" | "dealName" | "rulesName" | "rules" | "cardMoves" | "status">} Recent */

/** The games last played in this browser, latest first. @returns {Recent[]} */
export function recentGames() {
  return stored("localStorage", "games") ?? [];
}

/** @param {Table} game @param {Table} [replaced] */
function remember({ link, deal, dealName, rulesName, rules, cardMoves, status }, replaced) {
  const others = recentGames().filter((other) => other.link !== link && other.link !== replaced?.link);
  const games = [{ link, deal, dealName, rulesName, rules, cardMoves, status }, ...others];
  store("localStorage", "games", games.slice(0, MOST_RECENT));
}

/** @typedef {"localStorage" | "sessionStorage"} Shelf */

/** What `store` kept, or null. @param {Shelf} shelf @param {string} key @returns {any} */
export function stored(shelf, key) {
  try {
    return JSON.parse(window[shelf].getItem(`lafayette-1-${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Shelf} shelf @param {string} key @param {unknown} value */
export function store(shelf, key, value) {
  try {
    window[shelf].setItem(`lafayette-1-${key}`, JSON.stringify(value));
  } catch {
    // A browser may forbid storage. The address still holds the game.
  }
}
