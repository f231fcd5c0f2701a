// A worker of the static site: it starts Python, and answers one request at a time.
// Its first message brings the files that the page has downloaded. Each later one is a request.

/** @typedef {{ module: WebAssembly.Module, archive: Blob, lock: string }} Runtime */

const scripts = Promise.all(["./pyodide.js", "./pyodide.asm.js"].map((name) => import(name)));

/** @type {any} The module `inside.py`. */
let inside;

/** @param {Runtime} runtime */
async function start({ module, archive, lock }) {
  // Pyodide would fetch and compile these for itself, in each worker, and would insist on a MIME
  // type that not every host sends. It is given the page's copies, and cannot reach the network.
  globalThis.fetch = async () => new Response(archive);
  /** @type {Promise<never>} Pyodide only logs this failure, and would then wait for ever. */
  const failure = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = async (source, imports) => {
      const instance = WebAssembly.instantiate(module, imports);
      instance.catch(reject);
      return { module, instance: await instance };
    };
  });
  const [{ loadPyodide }, { default: createPyodideModule }] = await scripts;
  const settings = { indexURL: "./", lockFileContents: lock, packageBaseUrl: "./", createPyodideModule };
  const python = await Promise.race([loadPyodide(settings), failure]);
  Object.assign(globalThis, { python }); // For the browser's console, and for the benchmark.
  inside = python.pyimport("lafayette._web.site.inside");
  return inside.LIMIT;
}

onmessage = async ({ data }) => {
  try {
    const json = inside ? inside.respond(data.route, data.text) : await start(data);
    postMessage({ value: JSON.parse(json) });
  } catch (error) {
    console.error(error);
    postMessage({ failure: `${error}`.trim() });
  }
};
