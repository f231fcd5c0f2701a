// Each <template> is one finished frame. This script only chooses which one shows.
const frames = document.querySelectorAll("template");
const slider = document.getElementById("slider");
const last = frames.length - 1;
let step = 0;

const targets = { first: () => 0, previous: () => step - 1, next: () => step + 1, last: () => last };
const keys = { Home: "first", ArrowLeft: "previous", ArrowRight: "next", End: "last" };
const clamp = (wanted) => Math.max(0, Math.min(last, wanted));

function show(wanted) {
  step = clamp(wanted);
  const [caption, board] = frames[step].content.cloneNode(true).children;
  document.getElementById("caption").replaceChildren(...caption.childNodes);
  document.querySelector(".lafayette-board").replaceWith(board);
  slider.value = step;
  for (const [id, target] of Object.entries(targets)) {
    document.getElementById(id).classList.toggle("spent", clamp(target()) === step);
  }
}

if (last > 0) {
  document.querySelector("nav").hidden = false;
  slider.max = last;
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  for (const [id, target] of Object.entries(targets)) {
    document.getElementById(id).addEventListener("click", () => show(target()));
  }
  document.addEventListener("keydown", (event) => {
    if (event.key in keys && !(event.altKey || event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      show(targets[keys[event.key]]());
    }
  });
  show(0);
}
