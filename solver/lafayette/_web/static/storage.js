// What this browser remembers: settings, results, and the games that were played last.

const PREFIX = "lafayette-1-";
const MOST_RECENT = 30;
const MOST_RECENT_WINS = 5;

/** @typedef {"localStorage" | "sessionStorage"} Shelf */
/** @typedef {Pick<Table, "link" | "deal" | "dealName" | "rulesName" | "rules" | "cardMoves" | "status">} Recent */

/** Return what `store` kept, or null. @param {Shelf} shelf @param {string} key @returns {any} */
export function stored(shelf, key) {
  try {
    return JSON.parse(window[shelf].getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Shelf} shelf @param {string} key @param {unknown} value */
export function store(shelf, key, value) {
  try {
    window[shelf].setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // A browser may forbid storage. The address still holds the game.
  }
}

/** Return every lasting value whose key starts so. @param {string} start @returns {any[]} */
export function storedUnder(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.flatMap((key) => stored("localStorage", key.slice(PREFIX.length)) ?? []);
  } catch {
    return [];
  }
}

/** Return the games last played in this browser, latest first. @returns {Recent[]} */
export function recentGames() {
  return stored("localStorage", "games") ?? [];
}

/**
 * Put a game first among the recent ones. A numbered deal that was left untouched is dropped, and
 * few wins are kept, so that neither pushes a game in progress off the list.
 * @param {Table} game
 * @param {Table} [replaced] The same game, one move earlier.
 */
export function remember({ link, deal, dealName, rulesName, rules, cardMoves, status }, replaced) {
  const others = recentGames().filter((other) => other.link !== link && other.link !== replaced?.link && /&(moves|undone|cards)=/.test(other.link));
  const oldWins = others.filter((other) => other.status === "won").slice(MOST_RECENT_WINS);
  const games = [{ link, deal, dealName, rulesName, rules, cardMoves, status }, ...others.filter((other) => !oldWins.includes(other))];
  store("localStorage", "games", games.slice(0, MOST_RECENT));
}
