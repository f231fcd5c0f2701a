// Carries the page's requests to Python in web workers. On the static site it takes the place of
// the module of the same name that talks to `lafayette serve`.
//
// One worker answers the moves, and others search, so a search never holds up a move. Without
// shared memory, which needs special headers, a search can only be stopped by ending its worker.

const GRACE_MS = 300; // Most searches end sooner than a new worker would start.
const PATIENCE_MS = 1500; // A search that has waited this long for its turn gets another worker.
const MOST_SEARCHERS = 3;
const DOWNLOAD_SHARE = 0.8; // Of the progress bar.

/** @typedef {{ ok: boolean, text: string } | null} Delivery The reply, or null if none came. */
/** @typedef {{ route: string, text: string, settle: (reply: Delivery) => void }} Job */

/** @type {Promise<{ module: WebAssembly.Module, archive: Blob, lock: string }>} */
let runtime;
/** How long a search may take, and what to say then. @type {{ seconds: number, text: string }} */
let limit;
/** @type {Helper} */
let mover;
/** @type {Set<Helper>} */
const searchers = new Set();
/** The searches that no worker has yet, oldest first. @type {Set<Job>} */
const waiting = new Set();

/** A worker that runs Python. It answers its messages in order. */
class Helper {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {{ resolve: (value: any) => void, reject: (error: Error) => void }[]} */
  #expected = [];
  /** @type {Error | undefined} */
  #failure;
  isIdle = false;
  /** @type {Job | undefined} */
  job;

  constructor() {
    this.#worker.onmessage = ({ data }) => data.failure ? this.end(data.failure) : this.#expected.shift()?.resolve(data.value);
    this.#worker.onerror = (event) => this.end(event.message ?? "worker.js did not load");
    /** Resolves to the limit on a search, once Python has started. */
    this.ready = runtime.then((files) => this.#send(files));
  }

  /** @param {string} route @param {string} text @returns {Promise<Delivery>} */
  async answer(route, text) {
    await this.ready;
    return this.#send({ route, text });
  }

  /** End the worker, and fail whatever it has not answered. @param {string} cause */
  end(cause) {
    this.#worker.terminate();
    this.#failure = new Error(cause);
    for (const { reject } of this.#expected.splice(0)) reject(this.#failure);
  }

  /** @param {object} message @returns {Promise<any>} */
  #send(message) {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#worker.postMessage(message);
    return new Promise((resolve, reject) => this.#expected.push({ resolve, reject }));
  }
}

/** Turn a worker's failure into a refusal. Python's last line names the cause. @param {Error} error */
function refusal({ message }) {
  return { ok: false, text: message.slice(message.lastIndexOf("\n") + 1) };
}

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name}: ${response.status} ${response.statusText}`);
  return response;
}

/** Download and compile what every worker needs. @param {(fraction: number) => void} report */
async function download(report) {
  const names = ["pyodide.asm.wasm", "python.zip", "pyodide-lock.json"];
  // A host's Content-Length may count compressed bytes, so the sizes come from our own list.
  const [manifest, ...responses] = await Promise.all(["lafayette-site.json", ...names].map(fetched));
  const { sizes } = await manifest.json();
  const total = names.reduce((sum, name) => sum + sizes[name], 0);
  let received = 0;
  const [code, archive, lock] = responses.map(({ body }) => body?.pipeThrough(new TransformStream({
    transform(chunk, onward) {
      received += chunk.length;
      report(Math.min(received / total, 1));
      onward.enqueue(chunk);
    },
  })));
  const [module, blob, text] = await Promise.all([
    WebAssembly.compileStreaming(new Response(code, { headers: { "Content-Type": "application/wasm" } })),
    new Response(archive).blob(),
    new Response(lock).text(),
  ]);
  return { module, archive: blob, lock: text };
}

/**
 * Get ready for requests.
 * @param {(fraction: number) => void} report Is told how far the loading has come, from 0 to 1.
 */
export async function connect(report) {
  runtime = download((fraction) => report(DOWNLOAD_SHARE * fraction));
  mover = new Helper();
  addSearcher();
  limit = await mover.ready;
  report(1);
}

/**
 * Send a request that is answered without a search.
 * @param {string} route
 * @param {string} text The request as JSON.
 * @returns {Promise<Delivery>}
 */
export function request(route, text) {
  const helper = mover;
  return helper.answer(route, text).catch((error) => {
    if (helper === mover) mover = new Helper();
    return refusal(error);
  });
}

/**
 * Send a request that takes a search. It is dropped if it is cancelled, or takes too long.
 * @param {string} route
 * @param {string} text The request as JSON.
 * @param {AbortSignal} cancel
 * @returns {Promise<Delivery>}
 */
export async function search(route, text, cancel) {
  if (cancel.aborted) return null;
  /** @type {Job} */
  const job = { route, text, settle: () => {} };
  /** @type {Promise<Delivery>} */
  const reply = new Promise((resolve) => job.settle = resolve);
  const giveUp = () => job.settle(null);
  cancel.addEventListener("abort", giveUp);
  const deadline = setTimeout(job.settle, 1000 * limit.seconds, { ok: false, text: limit.text });
  const patience = setInterval(() => waiting.has(job) && addSearcherIfAllSearch(), PATIENCE_MS);
  waiting.add(job);
  dispatch();
  try {
    return await reply;
  } finally {
    cancel.removeEventListener("abort", giveUp);
    clearTimeout(deadline);
    clearInterval(patience);
    waiting.delete(job);
    setTimeout(stop, GRACE_MS, job);
  }
}

/** Give the waiting searches to the idle workers, and keep no more than one of those. */
function dispatch() {
  if (waiting.size && !searchers.size) addSearcher();
  const idle = [...searchers].filter((helper) => helper.isIdle);
  for (const job of waiting) {
    const helper = idle.shift();
    if (!helper) return;
    waiting.delete(job);
    run(helper, job);
  }
  idle.slice(1).forEach(retire);
}

/** @param {Helper} helper @param {Job} job */
async function run(helper, job) {
  Object.assign(helper, { job, isIdle: false });
  try {
    job.settle(await helper.answer(job.route, job.text));
    Object.assign(helper, { job: undefined, isIdle: true });
  } catch (error) {
    job.settle(refusal(/** @type {Error} */ (error)));
    retire(helper);
  }
  dispatch();
}

async function addSearcher() {
  const helper = new Helper();
  searchers.add(helper);
  try {
    await helper.ready;
    helper.isIdle = true;
    dispatch();
  } catch (error) {
    retire(helper);
    if (!searchers.size) waiting.forEach((job) => job.settle(refusal(/** @type {Error} */ (error))));
  }
}

function addSearcherIfAllSearch() {
  if (searchers.size < MOST_SEARCHERS && [...searchers].every((helper) => helper.job)) addSearcher();
}

/** If a worker is still on this search, which nobody wants any more, replace it. @param {Job} job */
function stop(job) {
  const helper = [...searchers].find((each) => each.job === job);
  if (!helper) return;
  retire(helper);
  if (!searchers.size) addSearcher();
}

/** @param {Helper} helper */
function retire(helper) {
  searchers.delete(helper);
  helper.end("the search was dropped");
}
