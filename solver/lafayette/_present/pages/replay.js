// Each <template> is one finished frame. This script only chooses which one shows.
const frames = document.querySelectorAll("template");
const slider = /** @type {HTMLInputElement} */ (document.getElementById("slider"));
const last = frames.length - 1;
let step = 0;

/** @type {Record<string, () => number>} */
const targets = { first: () => 0, previous: () => step - 1, next: () => step + 1, last: () => last };
/** @type {Record<string, string>} */
const keys = { Home: "first", ArrowLeft: "previous", ArrowRight: "next", End: "last" };
/** @param {number} wanted */
const clamp = (wanted) => Math.max(0, Math.min(last, wanted));
const addressed = () => Number(location.hash.match(/^#(?:step=)?(\d+)$/)?.[1] ?? 0);

/** @param {number} wanted */
function show(wanted) {
  step = clamp(wanted);
  const parts = [...document.importNode(frames[step].content, true).children];
  ["#words", ".lafayette-board", "#play-on"].forEach((old, index) => document.querySelector(old)?.replaceWith(parts[index]));
  for (const part of document.querySelectorAll("main, section, #table")) part.scrollTop = 0;
  // The moved card last, so that it is in sight even where the card that took its place is not.
  for (const mark of [".lf-refill", ".lf-marked:not(.lf-refill)"]) {
    parts[1].querySelector(mark)?.scrollIntoView({ block: "nearest" });
  }
  slider.valueAsNumber = step;
  document.querySelectorAll("#moves a").forEach((link, index) => link.ariaCurrent = index + 1 === step ? "step" : null);
  for (const [id, target] of Object.entries(targets)) {
    document.getElementById(id)?.setAttribute("aria-disabled", `${clamp(target()) === step}`);
  }
}

/** The address is replaced, so that the browser's Back leaves the page. @param {number} wanted */
function go(wanted) {
  show(wanted);
  try {
    history.replaceState(null, "", `${location.href.split("#")[0]}#step=${step}`);
  } catch {
    // Safari refuses an address that changes too often. The step shows all the same.
  }
}

document.body.classList.add("stepping");
for (const control of document.querySelectorAll("nav, #slider, #legend")) control.removeAttribute("hidden");
slider.max = `${last}`;
slider.addEventListener("input", () => go(slider.valueAsNumber));
for (const [id, target] of Object.entries(targets)) {
  document.getElementById(id)?.addEventListener("click", () => go(target()));
}
document.addEventListener("keydown", (event) => {
  if (event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    go(targets[keys[event.key]]());
  }
});
addEventListener("hashchange", () => show(addressed()));
show(addressed());
