// The hint, and the solver's panel. Whatever it shows is of the position on the table:
// each change cancels the questions and wipes the answers.

import { mark, showVerdicts } from "./board.js";
import { SUITS, byId, chip, make, offerButton, onClick, openTray, remark, say, sayAgain, speakers, spoken, turnList } from "./dom.js";
import { Refusal, ask, command, complain, goBack, inTurn, onChange, send, table } from "./game.js";
import { updateResult } from "./record.js";
import { store, stored } from "./storage.js";

const TURN_MS = 230; // Between the turns of the stock that lead to one move.
const PACES_MS = [2600, 1700, 1000, 550, 250];
/** @type {Record<Verdict, { alone: string, ofMove: string, sign: string }>} */
const WORDS = {
  winnable: { alone: "Can be won", ofMove: "✓ Keeps", sign: "✓" },
  unwinnable: { alone: "Lost", ofMove: "✕ Loses", sign: "" },
  unknown: { alone: "Undecided", ofMove: "? Unsure", sign: "?" },
};

const watchVerdict = byId("watch-verdict", HTMLInputElement);
const watchMoves = byId("watch-moves", HTMLInputElement);

/**
 * The moves that are being shown, which start after `from`. `goal` is how many to have played.
 * @type {{ isWin: boolean, from: string[], line: GuideMove[], goal: number, runs: boolean } | null}
 */
let guide = null;
let timer = 0;
let latestQuestion = 0;

/** How many of the guide's moves have been played, or -1 if the game has left them. */
function progress() {
  if (!guide || table.played.length < guide.from.length) return -1;
  const expected = [...guide.from, ...guide.line.map(({ move }) => move)];
  return table.played.every((move, index) => move === expected[index]) ? table.played.length - guide.from.length : -1;
}

/** @param {GuideMove[]} line @param {boolean} isWin */
function follow(line, isWin) {
  guide = { isWin, from: table.played, line, goal: 0, runs: false };
  showGuide();
}

function showGuide() {
  const next = guide?.line[progress()];
  if (!guide || !next) return endGuide();
  const targets = guide.line.filter(({ step, card }) => card && step === next.step).map(({ target }) => target);
  mark("guide", next.card ? { cards: [next.card], targets } : { piles: [next.source], targets });
  if (table.status === "cards-wanted") return;
  const steps = guide.line[guide.line.length - 1].step;
  if (guide.isWin) say(`Move ${next.step} of ${steps}: ${next.text}.`, [{ label: "Next", take: playStep, repeats: true }]);
  else say(`Hint: ${next.text}.`, [{ label: "Play it", take: playStep }]);
  clearTimeout(timer);
  if (guide.goal > progress()) timer = setTimeout(advance, TURN_MS);
  else if (guide.runs) timer = setTimeout(playStep, PACES_MS[byId("pace", HTMLInputElement).valueAsNumber]);
}

function endGuide() {
  if (guide?.isWin) closeAnswer();
  guide = null;
  clearTimeout(timer);
  mark("guide");
}

/** Play the next step, turn by turn. One that is still under way is finished at once. */
function playStep() {
  inTurn(async () => {
    if (guide && guide.goal > progress()) await playUpTo(guide.goal, true);
    const step = guide?.line[progress()]?.step;
    if (!guide || !step) return;
    guide.goal = guide.line.findLastIndex((move) => move.step === step) + 1;
    if (guide.isWin) updateResult({ counts: false });
    await playUpTo(progress() + 1, false);
  });
}

function advance() {
  inTurn(() => guide && guide.goal > progress() && table.status !== "cards-wanted" && playUpTo(progress() + 1, true));
}

/** @param {number} count @param {boolean} isMidStep Undo takes a step back whole. */
function playUpTo(count, isMidStep) {
  return send("play", { moves: guide?.line.slice(progress(), count).map(({ move }) => move) }, isMidStep);
}

function stepBack() {
  setRunning(false);
  inTurn(() => {
    const step = guide?.line[progress() - 1]?.step;
    return guide && step && goBack(guide.from.length + guide.line.findIndex((move) => move.step === step));
  });
}

/** @param {boolean} runs */
function setRunning(runs) {
  if (!guide) return;
  Object.assign(guide, { runs, goal: 0 });
  clearTimeout(timer);
  document.getElementById("run")?.replaceChildren(runs ? "Pause" : "Play");
  if (runs) playStep();
}

/** The player has taken over. */
export function pause() {
  setRunning(false);
}

export function hint() {
  inTurn(() => {
    endGuide();
    say("Thinking…");
    ask("hint").then((answer) => {
      if (answer.line?.length) return follow(answer.line, false);
      if (!Object.keys(answer.notes ?? {}).length) return say(answer.text);
      say("The game is lost, whatever the unseen cards are.");
      showAnswer("Why it is lost", () => lossParts(answer));
    }).catch(complain);
  });
}

/** @param {string} text */
function paragraph(text) {
  return make("p", {}, ...spoken(text));
}

/** @param {string} title @param {() => Node[]} parts */
function showAnswer(title, parts) {
  const hadFocus = byId("solver").contains(document.activeElement);
  byId("answer-title").textContent = title;
  byId("answer-body").replaceChildren(...parts());
  byId("questions").hidden = true;
  byId("answer").hidden = false;
  openTray("solver");
  if (hadFocus) byId("answer-title").focus();
}

function closeAnswer() {
  const hadFocus = byId("answer").contains(document.activeElement);
  latestQuestion += 1;
  byId("answer").hidden = true;
  byId("answer-body").replaceChildren();
  byId("questions").hidden = false;
  mark("answer");
  if (hadFocus) byId("ask-win").focus();
}

/** @param {string} question @param {string} title @param {(answer: Answer) => Node[]} parts */
function addQuestion(question, title, parts) {
  onClick(`ask-${question}`, () => inTurn(() => {
    endGuide();
    sayAgain();
    const number = ++latestQuestion;
    showAnswer(title, () => [paragraph("Thinking…")]);
    ask(question)
      .then((answer) => number === latestQuestion && showAnswer(title, () => parts(answer)))
      .catch((error) => error instanceof Refusal ? number === latestQuestion && showAnswer(title, () => [paragraph(error.message)]) : complain(error));
  }));
}

/** @param {Answer} answer */
function winParts(answer) {
  if (!answer.line?.length) return lossParts(answer);
  follow(answer.line, true);
  const pace = make("input", { id: "pace", type: "range", min: "0", max: `${PACES_MS.length - 1}`, value: "2", ariaLabel: "Pace" });
  return [
    paragraph(answer.text),
    make("div", { className: "row" },
      make("button", { onclick: stepBack }, "Back"),
      make("button", { id: "run", className: "primary", onclick: () => setRunning(!guide?.runs) }, "Play"),
      make("button", { onclick: playStep }, "Next")),
    make("label", { className: "row" }, "Slow", pace, "Fast"),
  ];
}

/** @param {Answer} answer */
function lossParts({ text, notes = {}, rows = {}, hiddenIn = [] }) {
  const cards = Object.keys(notes);
  // A card that lies hidden is marked by its pile's caption, and shown in the rows.
  mark("answer", { cards, captions: hiddenIn });
  const items = cards.map((card) => make("li", {}, chip(card, "lf-marked"), make("span", {}, ...spoken(notes[card]))));
  const laidOpen = Object.entries(rows).map(([title, turns]) => make("div", {}, make("h3", {}, title), turnList(turns, cards)));
  return cards.length ? [...laidOpen, paragraph(text), make("ul", { className: "lf-notes" }, ...items)] : [paragraph(text)];
}

/** @param {Answer} answer */
function reviewParts({ text, backTo, fatal, instead = [] }) {
  if (backTo === undefined) return [paragraph(text)];
  const take = () => inTurn(async () => {
    await goBack(backTo);
    if (!fatal) return;
    mark("answer", { ...fatal.card ? { cards: [fatal.card] } : { piles: [fatal.source] }, style: "lf-fatal" });
    remark(`The game can be won from here. Do not ${fatal.text}.`);
  });
  const others = make("ul", {}, ...instead.map((line) => make("li", {}, ...spoken(line))));
  const rest = instead.length ? [make("h3", {}, "These would have kept the win"), others] : [];
  return [paragraph(text), make("div", { className: "row" }, offerButton({ label: "Go back to just before it", take })), ...rest];
}

/** @param {Answer} answer */
function heightsParts({ text, heights }) {
  if (!heights) return [paragraph(text)];
  const numbers = Object.values(heights)[0].map((_, height) => make("th", { scope: "col" }, `${height}`));
  const rows = Object.entries(heights).map(([suit, verdicts]) => make("tr", {},
    make("th", { scope: "row", ariaLabel: SUITS[suit][1] }, `${SUITS[suit][0]}\ufe0e`),
    ...verdicts.map((verdict) => verdict
      ? make("td", { className: verdict, ariaLabel: WORDS[verdict].alone }, WORDS[verdict].sign)
      : make("td", { className: "passed", ariaLabel: "Passed" }))));
  const head = make("thead", {}, make("tr", {}, make("th", { scope: "col", ariaLabel: "Cards that go up" }, "↑"), ...numbers));
  return [make("table", { className: "lf-heights" }, head, make("tbody", {}, ...rows)), paragraph(text)];
}

function refreshVerdict() {
  const badge = byId("verdict");
  /** @param {string} text @param {string} [style] @param {string} [title] */
  const tell = (text, style = "", title = "") => Object.assign(badge, { textContent: text, className: style, title });
  if (!watchVerdict.checked || table.status === "won") return tell("");
  tell("").append(make("span", { ariaHidden: "true" }, "…"));
  ask("verdict")
    .then(({ verdict = "unknown", text }) => watchVerdict.checked && tell(WORDS[verdict].alone, verdict, text))
    .catch((error) => error instanceof Refusal ? tell(table.unnamed.length ? "Cards unnamed" : WORDS.unknown.alone, "", error.message) : complain(error));
}

function refreshMoves() {
  const list = byId("kept");
  if (list.contains(document.activeElement)) watchMoves.focus();
  list.replaceChildren();
  showVerdicts({});
  if (!watchMoves.checked || table.status === "won") return;
  ask("moves").then(({ verdicts = {} }) => {
    if (!watchMoves.checked) return;
    showVerdicts(verdicts);
    list.replaceChildren(...table.legal.map(({ move, text }) => make("li", {}, make("button",
      { onclick: ({ detail }) => void (detail < 2 && command("play", { moves: [move] })) },
      make("b", { className: verdicts[move] }, WORDS[verdicts[move]].ofMove), make("span", {}, ...spoken(text))))));
  }).catch((error) => error instanceof Refusal ? list.replaceChildren(make("li", {}, error.message)) : complain(error));
}

/** Call it once the board's own listener is in place, since the marks go on its cards. */
export function startSolver() {
  addQuestion("win", "The win", winParts);
  addQuestion("score", "The best score", winParts);
  addQuestion("review", "Where it went wrong", reviewParts);
  addQuestion("loss", "Why it is lost", lossParts);
  addQuestion("heights", "With one suit’s meeting height fixed", heightsParts);
  onClick("hint", hint);
  onClick("close-answer", () => {
    endGuide();
    closeAnswer();
    sayAgain();
  });
  speakers.push(showGuide);
  for (const [box, refresh] of /** @type {const} */ ([[watchVerdict, refreshVerdict], [watchMoves, refreshMoves]])) {
    box.checked = Boolean(stored("sessionStorage", box.id));
    box.addEventListener("change", () => {
      store("sessionStorage", box.id, box.checked);
      inTurn(refresh);
    });
    onChange(refresh);
  }
  onChange((_, isOther) => {
    byId("ask-heights").hidden = !table.piles.some(({ kind }) => kind === "down");
    if (isOther) endGuide();
    if (!guide?.isWin) closeAnswer();
    showGuide();
  });
}
