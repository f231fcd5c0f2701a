// Each <template> is one finished frame. This script only chooses which one shows.
const frames = document.querySelectorAll("template");
const slider = document.getElementById("slider");
const last = frames.length - 1;
let step = 0;

const targets = { first: () => 0, previous: () => step - 1, next: () => step + 1, last: () => last };
const keys = { Home: "first", ArrowLeft: "previous", ArrowRight: "next", End: "last" };
const clamp = (wanted) => Math.max(0, Math.min(last, wanted));
const addressed = () => Number(location.hash.match(/^#(?:step=)?(\d+)$/)?.[1] ?? 0);

function show(wanted) {
  step = clamp(wanted);
  const [words, board] = frames[step].content.cloneNode(true).children;
  document.getElementById("words").replaceWith(words);
  document.querySelector(".lafayette-board").replaceWith(board);
  words.parentElement.scrollTop = 0;
  slider.value = step;
  for (const [id, target] of Object.entries(targets)) {
    document.getElementById(id).setAttribute("aria-disabled", clamp(target()) === step);
  }
}

// The address is replaced, so that the browser's Back leaves the page rather than undo one step.
function go(wanted) {
  show(wanted);
  history.replaceState(null, "", `${location.href.split("#")[0]}#step=${step}`);
}

document.querySelector("nav").hidden = slider.hidden = false;
slider.max = last;
slider.addEventListener("input", () => go(slider.valueAsNumber));
for (const [id, target] of Object.entries(targets)) {
  document.getElementById(id).addEventListener("click", () => go(target()));
}
document.addEventListener("keydown", (event) => {
  if (event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    go(targets[keys[event.key]]());
  }
});
addEventListener("hashchange", () => show(addressed()));
show(addressed());
