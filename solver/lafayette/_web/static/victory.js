// The show at a win: the cards leave the foundations one by one, and circle the table as a wreath.

import { elementsFrom, layout } from "./board.js";
import { byId } from "./dom.js";
import { CARD_HEIGHT } from "./layout.js";

const LAP_MS = 3400;
const LAPS = 1.5; // Of the first card. Each later one stops sooner, behind the one before.
const FRAMES_A_LAP = 48;
const TAKE_OFF_MS = 420;
const ABOVE_ALL = 500;

/** @type {Animation[]} */
let flights = [];

/** @param {number} delay How long the last cards need to get home, in milliseconds. */
export function celebrate(delay) {
  const { clientWidth, clientHeight } = byId("board");
  const scale = Math.min(1, Math.min(clientWidth, clientHeight) / 7.5 / layout.width);
  const height = layout.width * CARD_HEIGHT;
  const room = (/** @type {number} */ side) => side / 2 - height * scale * 0.56;
  const [radiusX, radiusY] = [[clientWidth, clientHeight], [clientHeight, clientWidth]].map(([own, other]) => Math.min(room(own), room(other) * 1.3));
  /** @param {number} laps */
  const onWreath = (laps) => ({
    translate: `${(clientWidth - layout.width) / 2 + radiusX * Math.sin(laps * 2 * Math.PI)}px ${(clientHeight - height) / 2 - radiusY * Math.cos(laps * 2 * Math.PI)}px`,
    rotate: `${laps}turn`,
    scale: `${scale}`,
  });

  byId("board").classList.add("celebrating");
  const cards = layout.piles.flatMap(({ pile }) => elementsFrom(pile, 0).reverse());
  flights = cards.map((card, order) => {
    const laps = LAPS - order / cards.length;
    const duration = TAKE_OFF_MS + laps * LAP_MS;
    const frames = Math.ceil(laps * FRAMES_A_LAP);
    const zIndex = ABOVE_ALL - order;
    const circling = Array.from({ length: frames + 1 }, (_, frame) => {
      const share = frame / frames;
      return { ...onWreath(laps * share), zIndex, offset: Math.min(1, (TAKE_OFF_MS + share * laps * LAP_MS) / duration) };
    });
    const home = { translate: card.style.translate, rotate: "0turn", scale: "1", zIndex, easing: "ease-in-out" };
    return card.animate([home, ...circling], { duration, delay: delay + order * LAP_MS / cards.length, fill: "forwards" });
  });
}

/** Put the cards back where they belong. */
export function endCelebration() {
  for (const flight of flights) flight.cancel();
  flights = [];
  byId("board").classList.remove("celebrating");
}
