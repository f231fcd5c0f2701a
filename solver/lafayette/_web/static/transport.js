// Carries the page's requests to `lafayette serve` over HTTP. It is the only module that knows
// how they travel: `lafayette site` replaces it with one that runs the same Python in the browser.

const PATIENCE_MS = 30_000;

/** @typedef {{ ok: boolean, text: string } | null} Delivery The reply, or null if none came. */

/**
 * Get ready for requests. A server is ready at once.
 * @param {(fraction: number) => void} report Is told how far the loading has come, from 0 to 1.
 */
export async function connect(report) {
  report(1);
}

/**
 * Send a request that is answered without a search.
 * @param {string} route
 * @param {string} text The request as JSON.
 * @returns {Promise<Delivery>}
 */
export function request(route, text) {
  return search(route, text, new AbortController().signal);
}

/**
 * Send a request that takes a search. Closing the connection makes the server drop the search.
 * @param {string} route
 * @param {string} text The request as JSON.
 * @param {AbortSignal} cancel
 * @returns {Promise<Delivery>}
 */
export async function search(route, text, cancel) {
  const connection = new AbortController();
  const close = () => connection.abort();
  const timer = setTimeout(close, PATIENCE_MS);
  cancel.addEventListener("abort", close);
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`api/${route}`, { method: "POST", headers, body: text, signal: connection.signal });
    return { ok: response.ok, text: await response.text() };
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
    cancel.removeEventListener("abort", close);
  }
}
