// Turns taps, drags and keys into moves. It knows no rules: it picks among the legal moves
// that the server sent, and asks the server why anything else is refused.

import { draw, hold, layout, letGo, mark, placeOf, shake, verdicts } from "./board.js";
import { UNSEEN, byId, cardSign, followArrows, remark, say, sayAgain } from "./dom.js";
import { inTurn, onChange, send, table } from "./game.js";
import { distance } from "./layout.js";

const DRAG_PX = 8; // A finger that moves less is tapping.
const TAP_SLACK_PX = 10;
const DROP_SLACK = 0.6; // In widths of a card, as is the next.
const SLIP = 0.3;
const SAME_MOMENT_MS = 4; // A screen reader may play a pointer and a click at once.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ pile: Pile, depth: number, box: Box }} Grip */

const board = byId("board");
/** The moves among which the player is choosing. @type {Move[]} */
let choices = [];
/** @type {{ pointer: number, start: Point, isDrag: boolean } | null} */
let press = null;
let releasedAt = -Infinity;

/** The card that a hand at this point takes, with its pile. @param {Point} point @returns {Grip | undefined} */
function gripAt(point) {
  const tip = { ...point, width: 0, height: 0 };
  const [nearest] = layout.piles.toSorted((a, b) => distance(tip, a.box) - distance(tip, b.box));
  if (!nearest || distance(tip, nearest.box) > TAP_SLACK_PX) return undefined;
  const { pile, cards, box } = nearest;
  const depth = pile.kind === "column" ? Math.max(0, cards.findLastIndex(({ y }) => y <= point.y)) : cards.length - 1;
  return { pile, depth, box: cards[depth] ?? box };
}

/** @param {Card} card */
function movesOf(card) {
  return table.legal.filter((move) => move.card === card);
}

/** @param {Move} move */
function play({ move }) {
  return send("play", { moves: [move] });
}

/** Try what is not among the legal moves, to be told why. @param {Card} card @param {Pile} target */
function tryMove(card, { name }) {
  return send("move", { card, target: name });
}

/** @param {Move[]} moves @param {string[]} [targets] */
function markChoice(moves, targets = moves.map(({ target }) => target)) {
  mark("choice", moves.length ? { cards: moves.flatMap(({ card }) => card ?? []), targets } : {});
}

export function putBack() {
  if (choices.length) sayAgain();
  choices = [];
  markChoice([]);
}

/**
 * A tap on a card, or a key for a whole pile.
 * @param {Pile} pile
 * @param {number} [depth] Left out, any card of the pile may move.
 */
async function touch(pile, depth) {
  const [open, chosen] = [choices, choices.filter(({ target }) => target === pile.name)];
  if (chosen.length === 1) return play(chosen[0]);
  if (chosen.length) return offer(chosen, depth === undefined);
  putBack();
  const card = pile.cards[depth ?? pile.cards.length - 1];
  if (open.some((move) => move.source === pile.name && (depth === undefined || move.card === card))) return;
  if (pile.kind === "stock") return send("turn");
  const isPlace = pile.kind !== "waste" && pile.kind !== "reserve" && pile.name !== open[0]?.source;
  if (open[0]?.card && isPlace) return tryMove(open[0].card, pile);
  if (!card || card === UNSEEN) return remark(card ? "Name that card first." : `${pile.title} is empty.`);

  const moves = table.legal.filter((move) => move.offered && (depth === undefined ? move.source === pile.name : move.card === card));
  if (moves.length === 1) return play(moves[0]);
  if (moves.length) return offer(moves, depth === undefined);
  shake(pile, depth ?? pile.cards.length - 1);
  return send("lift", { card });
}

/** Show several moves, on the cards and as buttons. @param {Move[]} moves @param {boolean} byKeyboard */
function offer(moves, byKeyboard) {
  choices = moves;
  markChoice(moves);
  const cards = [...new Set(moves.flatMap(({ card }) => card ?? []))];
  /** @type {Record<string, string>} */
  const signs = { winnable: " ✓", unwinnable: " ✕", unknown: " ?" };
  say(cards.length === 1 ? `Where does the ${cardSign(cards[0])} go?` : "Which move?", moves.map((move) => ({
    label: (cards.length > 1 && move.card ? `${cardSign(move.card)} ` : "") + move.label + (signs[verdicts[move.move]] ?? ""),
    title: [move.text, verdicts[move.move]].filter(Boolean).join(": "),
    style: `primary ${verdicts[move.move] ?? ""}`,
    take: () => inTurn(() => choices.includes(move) && play(move)),
  })));
  if (byKeyboard) byId("offers").querySelector("button")?.focus();
}

/** Play from the pile of this name, or to it. @param {string} name */
export function touchPile(name) {
  inTurn(() => {
    const pile = table.piles.find((other) => other.name === name);
    return pile && touch(pile);
  });
}

/** The card that a drag from here carries. @param {Point} start */
function carried(start) {
  const grip = gripAt(start);
  const card = grip?.pile.cards[grip.depth];
  return grip && card && card !== UNSEEN && grip.pile.kind !== "stock" ? { ...grip, card } : undefined;
}

/**
 * What a card that is let go would land on. A legal place wins over a nearer one that is not,
 * and any foundation stands for the card's own.
 * @param {Grip & { card: Card }} grip
 * @param {Point} start
 * @param {Point} end
 */
function landing({ pile, box, card }, start, end) {
  const held = { ...box, x: box.x + end.x - start.x, y: box.y + end.y - start.y };
  const middle = { x: held.x + held.width / 2, y: held.y + held.height / 2, width: 0, height: 0 };
  const near = layout.piles
    .map((other) => ({ ...other, box: other.pile.kind === "column" ? { ...other.box, height: Infinity } : other.box }))
    .filter((other) => distance(middle, other.box) <= layout.width * (0.5 + DROP_SLACK))
    .sort((a, b) => distance(middle, a.box) - distance(middle, b.box))
    .map((other) => other.pile);
  if (near[0]?.name === pile.name) return { over: near[0] };
  const moves = movesOf(card);
  const homeward = moves.find(({ target }) => near[0]?.suit && placeOf(target).pile.kind === near[0].kind);
  const [nearest] = near.flatMap(({ name }) => moves.filter(({ target }) => target === name));
  return { move: homeward ?? nearest, over: near[0] };
}

/** @param {Point} start @param {Point} end */
async function drop(start, end) {
  const grip = carried(start);
  if (!grip) return tap(start);
  letGo();
  const { move, over } = landing(grip, start, end);
  if (move) return play(move);
  if (over && over.name !== grip.pile.name) return tryMove(grip.card, over);
  // A finger that slid a little was still tapping.
  if (Math.hypot(end.x - start.x, end.y - start.y) < layout.width * SLIP) return tap(start);
}

/** Whatever came of a drag, its cards go where they now belong. */
function endDrag() {
  if (!table || press?.isDrag) return;
  letGo();
  mark("over");
  markChoice(choices);
  draw();
}

/** @param {Point} point */
function tap(point) {
  const grip = gripAt(point);
  return grip ? touch(grip.pile, grip.depth) : putBack();
}

/** @param {PointerEvent} event @returns {Point} */
function pointOf({ clientX, clientY }) {
  const { x, y } = board.getBoundingClientRect();
  return { x: clientX - x, y: clientY - y };
}

board.addEventListener("pointerdown", (event) => {
  if (!table || event.button || !event.isPrimary || !byId("offline").hidden) return;
  press = { pointer: event.pointerId, start: pointOf(event), isDrag: false };
  board.setPointerCapture(event.pointerId);
});

board.addEventListener("pointermove", (event) => {
  if (press?.pointer !== event.pointerId) return;
  const [{ start }, end] = [press, pointOf(event)];
  press.isDrag ||= Math.hypot(end.x - start.x, end.y - start.y) > DRAG_PX;
  const grip = press.isDrag && carried(start);
  if (!grip) return;
  putBack();
  letGo();
  hold(grip.pile, grip.depth, end.x - start.x, end.y - start.y);
  markChoice(movesOf(grip.card));
  const { move } = landing(grip, start, end);
  mark("over", { targets: move ? [move.target] : [] });
});

board.addEventListener("pointerup", (event) => {
  if (press?.pointer !== event.pointerId) return;
  const [{ start, isDrag }, end] = [press, pointOf(event)];
  [press, releasedAt] = [null, event.timeStamp];
  if (isDrag) inTurn(() => drop(start, end)).then(endDrag);
  else inTurn(() => tap(start));
});

board.addEventListener("pointercancel", () => {
  press = null;
  endDrag();
});

// A click that no pointer made comes from the keyboard or a screen reader.
board.addEventListener("click", ({ detail, target, timeStamp }) => {
  const isByPointer = detail > 0 || timeStamp - releasedAt < SAME_MOMENT_MS;
  if (!isByPointer && target instanceof HTMLElement && target.dataset.pile) touchPile(target.dataset.pile);
});

onChange(() => {
  choices = [];
});
followArrows(board);
followArrows(byId("offers"));
