// Keeps the game's link in the address bar. Browsers ignore or refuse an address that changes too
// often (Safari throws after 100 changes in 30 seconds), so each change is tried until it holds.

import { store, stored } from "./storage.js";

const RETRY_MS = 1000;

let timer = 0;
let wantsNewEntry = false;

/** @param {string} link @param {boolean} [isNewEntry] Whether Back should lead to the game before. */
export function setAddress(link, isNewEntry = false) {
  clearTimeout(timer);
  wantsNewEntry ||= isNewEntry;
  try {
    history[wantsNewEntry ? "pushState" : "replaceState"](null, "", `#${link}`);
  } catch {
    // The timer tries again.
  }
  const isStale = location.hash !== `#${link}`;
  wantsNewEntry &&= isStale;
  store("sessionStorage", "address", isStale ? { stale: location.hash, link } : null);
  if (isStale) timer = setTimeout(() => setAddress(link), RETRY_MS);
}

/** Return the link in the address, or the one that was about to replace it. @returns {string} */
export function addressedLink() {
  const pending = stored("sessionStorage", "address");
  return pending?.stale === location.hash ? pending.link : location.hash.slice(1);
}
