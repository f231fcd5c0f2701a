// A grid of all 52 cards, from which the player picks one by tapping it or by typing it.

import { RANKS, SUITS, cardName, followArrows, keyOf, make, withFace } from "./dom.js";

const DECK = Object.keys(SUITS).flatMap((suit) => RANKS.map((rank) => rank + suit));

/**
 * Fill an element with the grid.
 * @param {HTMLElement} parent
 * @param {HTMLElement} scope Where typing a card, such as "7h", counts.
 * @param {(card: Card) => void} pick
 * @returns {(isUsed: (card: Card) => boolean) => void} Dims the cards that are used.
 */
export function cardPicker(parent, scope, pick) {
  let lastTapped = "";
  const buttons = DECK.map((card) => {
    const onclick = (/** @type {MouseEvent} */ { detail }) => {
      if (detail < 2 || card !== lastTapped) pick(card); // A double-click picks a card once.
      lastTapped = card;
    };
    return withFace(make("button", { className: "lf-chip", tabIndex: -1, onclick }), card);
  });
  buttons[0].tabIndex = 0;
  Object.assign(parent, { className: "picker", role: "group", ariaLabel: "Cards. Use the arrows, or type one, such as 7 H" }).append(...buttons);
  followArrows(parent);
  let rank = "";
  scope.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
    const key = keyOf(event).toUpperCase().replace(/^[01]$/, "T");
    if (!RANKS.includes(key) && !(key in SUITS)) return;
    event.stopPropagation();
    if (rank && key in SUITS) pick(rank + key);
    rank = key in SUITS ? "" : key;
  });
  return (isUsed) => DECK.forEach((card, index) => {
    buttons[index].classList.toggle("used", isUsed(card));
    buttons[index].ariaLabel = cardName(card) + (isUsed(card) ? ", named already" : "");
  });
}
