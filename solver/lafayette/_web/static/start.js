// Loads the table. It is kept simple, so that even a browser that cannot run the rest says so.

import("./main.js").catch((error) => {
  const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));
  const cause = /** @type {HTMLElement} */ (document.getElementById("loading-text"));
  loading.hidden = false;
  loading.className = "failed";
  cause.textContent = `The table could not be loaded. ${error.message}`;
});
