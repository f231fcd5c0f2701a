// Draws the piles and the cards, moves them to their places, and marks them.
// Input is judged by where the cards belong, so a card in flight never gets in its way.

import { UNSEEN, byId, cardName, counted, make, withFace } from "./dom.js";
import { table } from "./game.js";
import { hangsDown, layOut } from "./layout.js";

const FLIGHT_MS = 170;
const STAGGER_MS = 55;
const IN_THE_AIR = 100; // Above any card that lies in a pile.

const board = byId("board");
export const lessMotion = matchMedia("(prefers-reduced-motion: reduce)");
/** @type {Map<string, HTMLButtonElement>} */
const pileButtons = new Map();
/** By card, or for an unseen one by its place. @type {Map<string, HTMLElement>} */
const cardElements = new Map();
/** By who set them. @type {Map<string, Marks>} */
const marks = new Map();
/** Whether each legal move keeps the win, if the player has asked. @type {Record<string, Verdict>} */
export let verdicts = {};
/** @type {import("./layout.js").Layout} */
export let layout = { width: 0, piles: [] };

/** @param {string} name */
export function placeOf(name) {
  const found = layout.piles.find(({ pile }) => pile.name === name);
  if (!found) throw new Error(`the table has no pile ${name}`);
  return found;
}

/** @param {Pile} pile @param {number} depth */
function keyOf({ name, cards }, depth) {
  return cards[depth] === UNSEEN ? `${name} ${depth}` : cards[depth];
}

/** The elements of a pile's cards from this depth up. @param {Pile} pile @param {number} depth */
export function elementsFrom(pile, depth) {
  return pile.cards.flatMap((_, at) => (at >= depth && cardElements.get(keyOf(pile, at))) || []);
}

/** @param {"move" | "deal" | "still"} [motion] A new deal flies out of the stock. */
export function draw(motion = "move") {
  layout = layOut(table.piles, board.clientWidth, board.clientHeight);
  board.style.setProperty("--card", `${layout.width}px`);
  keepOnly(pileButtons, table.piles.map(({ name }) => name));
  const keys = table.piles.flatMap((pile) => pile.cards.map((_, depth) => keyOf(pile, depth)));
  keepOnly(cardElements, motion === "deal" ? [] : keys);

  for (const [order, { pile, box, cards }] of layout.piles.entries()) {
    drawPile(pile, box);
    for (const [depth, spot] of cards.entries()) {
      const origin = motion === "deal" || pile.kind === "waste" ? "stock" : pile.kind === "stock" ? pile.name : "r";
      const element = cardElement(pile, depth, placeOf(origin).box);
      const cover = cards.length - 1 - depth;
      const isFanned = pile.kind === "waste" && cover > 0 && cover < pile.open;
      const isDown = pile.cards[depth] === UNSEEN || pile.kind === "stock" || (pile.kind === "reserve" && cover >= pile.open);
      const turnsUp = element.classList.contains("lf-back") && !isDown;
      element.classList.toggle("lf-back", isDown);
      element.classList.toggle("fanned", isFanned);
      element.classList.toggle("covered", cover > 0);
      element.classList.toggle("buried", cover > 0 && !hangsDown(pile) && !isFanned);
      element.dataset.in = pile.name;
      const wait = motion === "deal" ? order / 3 : Math.max(0, table.moved.indexOf(pile.cards[depth]));
      if (!element.classList.contains("held")) place(element, spot, depth, motion === "still" ? null : { wait, turnsUp });
    }
  }
  drawMarks();
}

/** @param {Map<string, HTMLElement>} elements @param {string[]} keys */
function keepOnly(elements, keys) {
  for (const [key, element] of elements) {
    if (!keys.includes(key)) {
      element.remove();
      elements.delete(key);
    }
  }
}

/** @param {Pile} pile @param {Box} box */
function drawPile(pile, { x, y, width, height }) {
  let button = pileButtons.get(pile.name);
  if (!button) {
    button = make("button", { className: "pile" });
    button.dataset.pile = pile.name;
    const before = pileButtons.get(table.piles[table.piles.indexOf(pile) - 1]?.name);
    if (before) before.after(button);
    else board.prepend(button);
    pileButtons.set(pile.name, button);
  }
  const space = make("span", { className: "lf-space" }, make("b", {}, pile.sign));
  if (pile.suit) space.append(make("i"));
  space.dataset.suit = pile.suit;
  button.replaceChildren(space, make("span", { className: "caption" }, pile.caption));
  button.classList.toggle("closed", pile.closed);
  button.ariaLabel = describe(pile);
  Object.assign(button.style, { translate: `${x}px ${y}px`, width: `${width}px`, height: `${height}px` });
}

/** A pile as a screen reader tells it. @param {Pile} pile */
export function describe(pile) {
  const { kind, title, cards } = pile;
  if (!cards.length) return `${title}: empty`;
  if (hangsDown(pile)) return `${title}: ${cards.map(cardName).join(", ")}`;
  const size = counted(cards.length, "card");
  return kind === "stock" ? `${title}: ${size}` : `${title}: ${cardName(cards[cards.length - 1])} on top of ${size}`;
}

/** A card that has just turned up starts face down at `origin`. @param {Pile} pile @param {number} depth @param {Box} origin */
function cardElement(pile, depth, { x, y }) {
  let element = cardElements.get(keyOf(pile, depth));
  if (!element) {
    element = withFace(make("span", { className: "lf-card lf-back", ariaHidden: "true" }), pile.cards[depth]);
    element.style.translate = `${x}px ${y}px`;
    cardElements.set(keyOf(pile, depth), board.appendChild(element));
  }
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Box} spot
 * @param {number} depth
 * @param {{ wait: number, turnsUp: boolean } | null} flight
 */
function place(element, { x, y }, depth, flight) {
  const [was, now] = [element.style.translate, `${x}px ${y}px`];
  const flights = was === now ? [] : element.getAnimations();
  const from = flights.length ? getComputedStyle(element).translate : was;
  Object.assign(element.style, { translate: now, zIndex: depth + 1 });
  if (was === now) return;
  for (const earlier of flights) earlier.cancel();
  if (!flight || lessMotion.matches) return;
  const [fromX, fromY] = from.split(" ").map(parseFloat);
  const isFar = Math.hypot(x - fromX, y - (fromY ?? 0)) > layout.width * 0.95;
  const zIndex = depth + 1 + (isFar ? IN_THE_AIR : 0);
  const start = { translate: from, zIndex: flight.wait ? 2 * IN_THE_AIR - Math.round(flight.wait) : zIndex };
  element.animate(
    [{ ...start, scale: flight.turnsUp ? "0.3 1" : "1" }, { zIndex, offset: 0.01 }, { translate: now, zIndex, scale: "1" }],
    { duration: FLIGHT_MS, delay: flight.wait * STAGGER_MS, easing: "ease-out", fill: "backwards" },
  );
}

/** Hold cards at some distance from their places. @param {Pile} pile @param {number} depth @param {number} dx @param {number} dy */
export function hold(pile, depth, dx, dy) {
  const { cards } = placeOf(pile.name);
  for (const [above, element] of elementsFrom(pile, depth).entries()) {
    const { x, y } = cards[depth + above];
    for (const flight of element.getAnimations()) flight.cancel();
    element.classList.add("held");
    Object.assign(element.style, { translate: `${x + dx}px ${y + dy}px`, zIndex: 3 * IN_THE_AIR + above });
  }
}

/** The next `draw` takes the held cards to wherever they then belong. */
export function letGo() {
  for (const element of cardElements.values()) element.classList.remove("held");
}

/** @param {Pile} pile @param {number} depth */
export function shake(pile, depth) {
  if (lessMotion.matches) return;
  for (const element of elementsFrom(pile, depth)) element.animate({ rotate: ["0deg", "-3deg", "3deg", "-2deg", "0deg"] }, 240);
}

/** Return how long the cards of the last command are in flight. */
export function msUntilLanded() {
  return table.moved.length * STAGGER_MS + FLIGHT_MS;
}

/** Replace one owner's marks. @param {string} owner @param {Marks} [own] */
export function mark(owner, own = {}) {
  marks.set(owner, own);
  drawMarks();
}

/** @param {Record<string, Verdict>} byMove */
export function showVerdicts(byMove) {
  verdicts = byMove;
  drawMarks();
}

export function clearMarks() {
  marks.clear();
  verdicts = {};
}

/** A pile's top card, or its empty space. @param {string} name */
function topOf(name) {
  const { pile } = placeOf(name);
  return elementsFrom(pile, pile.cards.length - 1)[0] ?? pileButtons.get(name)?.firstElementChild;
}

function drawMarks() {
  for (const element of board.querySelectorAll(".lf-marked, .target, [data-keeps]")) {
    element.classList.remove("lf-marked", "lf-fatal", "target", "over");
    element.removeAttribute("data-keeps");
  }
  const choice = marks.get("choice");
  const isChoosing = Boolean(choice?.cards);
  for (const { cards = [], piles = [], captions = [], targets = [], style } of choice && isChoosing ? [choice] : marks.values()) {
    const faceUp = cards.flatMap((card) => cardElements.get(card) ?? []).filter((card) => !card.matches(".lf-back, .buried"));
    for (const element of [...faceUp, ...piles.map(topOf)]) element.classList.add("lf-marked", style ?? "lf-marked");
    for (const name of captions) pileButtons.get(name)?.lastElementChild?.classList.add("lf-marked");
    for (const name of targets) topOf(name).classList.add("target");
  }
  for (const name of marks.get("over")?.targets ?? []) topOf(name).classList.add("over");

  // A badge stands on each card that can move; once one is chosen, on the places that it can go.
  for (const { move, card, source, target } of table.legal) {
    if (!verdicts[move] || (isChoosing && !(card && choice?.cards?.includes(card)))) continue;
    const { dataset } = isChoosing ? topOf(target) : (card && cardElements.get(card)) || topOf(source);
    dataset.keeps = (dataset.keeps ?? verdicts[move]) === verdicts[move] ? verdicts[move] : "mixed";
  }
}
