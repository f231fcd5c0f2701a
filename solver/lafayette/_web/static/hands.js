// Turns taps, drags and keys into moves. It knows no rules: it picks among the legal moves
// that the server sent, and asks the server why anything else is refused.

import { draw, hold, layout, letGo, mark, placeOf, shake, verdicts } from "./board.js";
import { UNSEEN, byId, cardSign, followArrows, remark, say, sayAgain } from "./dom.js";
import { inTurn, onChange, send, table } from "./game.js";
import { distance, hangsDown } from "./layout.js";

const DRAG_PX = 8; // A finger that moves less is tapping.
const TAP_SLACK_PX = 10;
const DROP_SLACK = 0.6; // In widths of a card, as is the next.
const SLIP = 0.3;
const DOUBLE_MS = 500; // A second press this soon and this near is part of a double-click.
const DOUBLE_PX = 24;
const SAME_MOMENT_MS = 4; // A screen reader may play a pointer and a click at once.

/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ pile: Pile, depth: number, box: Box }} Grip */
/**
 * One click, or all the clicks of a double-click. `link` is the game that its first tap found.
 * @typedef {{ at: number, x: number, y: number, onBoard: boolean, link?: string, onStock?: boolean }} Gesture
 */

const board = byId("board");
/** The moves among which the player is choosing. @type {Move[]} */
let choices = [];
/** @type {{ pointer: number, start: Point, isDrag: boolean } | null} */
let press = null;
let releasedAt = -Infinity;
/** @type {Gesture} */
let gesture = { at: -Infinity, x: 0, y: 0, onBoard: false };
/** Whether this press ends a double-click that began on something else, which has gone since. */
let isStray = false;

/** The card that a hand at this point takes, with its pile. @param {Point} point @returns {Grip | undefined} */
function gripAt(point) {
  const tip = { ...point, width: 0, height: 0 };
  const [nearest] = layout.piles.toSorted((a, b) => distance(tip, a.box) - distance(tip, b.box));
  if (!nearest || distance(tip, nearest.box) > TAP_SLACK_PX) return undefined;
  const { pile, cards, box } = nearest;
  const depth = hangsDown(pile) ? Math.max(0, cards.findLastIndex(({ y }) => y <= point.y)) : cards.length - 1;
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
  if (table.status === "won") return;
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
  return grip && card && card !== UNSEEN && grip.pile.kind !== "stock" && table.status !== "won" ? { ...grip, card } : undefined;
}

/**
 * Find where a card that is let go lands. If its middle is on a pile, that pile takes it or refuses
 * it. Only a card that misses every pile is forgiven, and goes to the nearest that takes it.
 * @param {Grip & { card: Card }} grip
 * @param {Point} start
 * @param {Point} end
 */
function landing({ pile, box, card }, start, end) {
  const held = { ...box, x: box.x + end.x - start.x, y: box.y + end.y - start.y };
  const middle = { x: held.x + held.width / 2, y: held.y + held.height / 2, width: 0, height: 0 };
  const near = layout.piles
    .map((other) => ({ pile: other.pile, gap: distance(middle, hangsDown(other.pile) ? { ...other.box, height: Infinity } : other.box) }))
    .filter(({ gap }) => gap <= layout.width * (0.5 + DROP_SLACK))
    .sort((a, b) => a.gap - b.gap);
  const isHit = near[0]?.gap === 0 || near[0]?.pile.name === pile.name;
  const [move] = (isHit ? near.slice(0, 1) : near).flatMap((other) => movesOf(card).filter(({ target }) => target === other.pile.name));
  return { move, over: near[0]?.pile };
}

/** @param {Point} start @param {Point} end @param {Gesture} own */
async function drop(start, end, own) {
  const grip = carried(start);
  letGo();
  // A finger that slid a little was still tapping.
  if (!grip || Math.hypot(end.x - start.x, end.y - start.y) < layout.width * SLIP) return tap(start, own);
  const { move, over } = landing(grip, start, end);
  if (move) return play(move);
  if (over && over.name !== grip.pile.name) return tryMove(grip.card, over);
}

/** Whatever came of a drag, its cards go where they now belong. */
function endDrag() {
  if (!table || press?.isDrag) return;
  letGo();
  mark("over");
  markChoice(choices);
  draw();
}

/**
 * Act on a tap. A double tap makes one move at most: the second tap does nothing if the first made
 * a move, and otherwise sends the card home if it can go. On the stock, every tap counts.
 * @param {Point} point
 * @param {Gesture} own
 */
function tap(point, own) {
  const grip = gripAt(point);
  if (own.link === undefined) Object.assign(own, { link: table.link, onStock: grip?.pile.kind === "stock" });
  else if (own.onStock) return grip?.pile.kind === "stock" && touch(grip.pile);
  else if (own.link !== table.link) return;
  else {
    putBack();
    const home = grip && movesOf(grip.pile.cards[grip.depth]).find(({ source, target }) => placeOf(target).pile.suit && !placeOf(source).pile.suit);
    if (home) return play(home);
  }
  return grip ? touch(grip.pile, grip.depth) : putBack();
}

/** @param {PointerEvent} event @returns {Point} */
function pointOf({ clientX, clientY }) {
  const { x, y } = board.getBoundingClientRect();
  return { x: clientX - x, y: clientY - y };
}

document.addEventListener("pointerdown", ({ timeStamp, clientX: x, clientY: y, target }) => {
  const onBoard = target instanceof Node && board.contains(target);
  const isRepeat = timeStamp - gesture.at < DOUBLE_MS && Math.hypot(x - gesture.x, y - gesture.y) < DOUBLE_PX;
  isStray = isRepeat && onBoard !== gesture.onBoard;
  if (!isRepeat) gesture = { at: timeStamp, x, y, onBoard };
}, true);

document.addEventListener("click", (event) => {
  if (!isStray || !event.detail) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

board.addEventListener("pointerdown", (event) => {
  if (!table || isStray || event.button || !event.isPrimary || !byId("offline").hidden) return;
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
  const own = gesture;
  if (isDrag) inTurn(() => drop(start, end, own)).then(endDrag);
  else inTurn(() => tap(start, own));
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
