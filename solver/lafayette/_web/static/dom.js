// The small pieces that the page is made of: elements, cards, and the line of talk.

export const UNSEEN = "??";
export const RANKS = [..."A23456789TJQK"];
/** @type {Record<string, [sign: string, name: string]>} */
export const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
/** @type {Record<string, string>} */
const RANK_NAMES = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };

/**
 * The element with this id.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (found);
}

/**
 * A new element. Strings among its children stay text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<NoInfer<HTMLElementTagNameMap[K]>>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} id @param {() => unknown} action */
export function onClick(id, action) {
  byId(id).addEventListener("click", () => action());
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A card as a screen reader should say it. @param {Card} card */
export function cardName(card) {
  return card === UNSEEN ? "unseen" : `${RANK_NAMES[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}`;
}

/** A card as it is printed. @param {Card} card */
export function cardSign(card) {
  return card[0].replace("T", "10") + SUITS[card[1]][0];
}

/**
 * Give an element the face of a card, or a back if it is unseen.
 * @template {HTMLElement} T
 * @param {T} element
 * @param {Card} card
 */
export function withFace(element, card) {
  if (card === UNSEEN) {
    element.classList.add("lf-back");
    element.append(make("b", {}, "?"));
  } else {
    element.dataset.card = card;
    element.append(make("b", {}, card[0].replace("T", "10")), make("i", {}, `${SUITS[card[1]][0]}\ufe0e`));
  }
  return element;
}

/** @param {Card} card @param {string} [style] */
export function chip(card, style = "") {
  return withFace(make("span", { className: `lf-chip ${style}`, role: "img", ariaLabel: cardName(card) }), card);
}

/**
 * Turns of the stock, in groups. The last card of each is the one that is offered.
 * @param {Card[][]} turns
 * @param {Card[]} [marked]
 */
export function turnList(turns, marked = []) {
  const items = turns.map((turn) => make("li", {}, ...turn.map((card, index) => {
    const style = index === turn.length - 1 ? "offered" : "lf-covered";
    return chip(card, marked.includes(card) ? "lf-marked" : style);
  })));
  return make("ol", { className: "turns" }, ...items);
}

/**
 * Return a button for an offer. It ignores the second click of a double-click, which may have been
 * meant for the offer that stood in its place.
 * @param {Offer} offer
 */
export function offerButton({ label, take, style = "primary", title, repeats = false }) {
  const onclick = (/** @type {MouseEvent} */ { detail }) => {
    if (detail < 2 || repeats) take();
  };
  return make("button", { className: style, onclick, ariaLabel: title ?? null }, label);
}

/**
 * Text in which a screen reader says "7♥" as "7 of hearts".
 * @param {string} text
 */
export function spoken(text) {
  const named = text.replace(/(10|[2-9AJQK])([♣♦♥♠])/g, (_, rank, sign) =>
    `${RANK_NAMES[rank] ?? rank} of ${Object.values(SUITS).find(([own]) => own === sign)?.[1]}`);
  if (named === text) return [text];
  const shown = text.replace(/[♣♦♥♠]/g, "$&\ufe0e"); // Or a phone draws an emoji.
  return [make("span", { ariaHidden: "true" }, shown), make("span", { className: "spoken" }, named)];
}

/** Tell the player something, and leave what is on offer as it is. @param {string} text @param {string} [style] */
export function remark(text, style = "") {
  byId("message").className = style;
  byId("message").replaceChildren(...spoken(text));
}

/**
 * Tell the player something, with what they may do about it.
 * @param {string} text
 * @param {Offer[]} [offers]
 * @param {string} [style]
 */
export function say(text, offers = [], style = "") {
  const buttons = byId("offers");
  const hadFocus = buttons.contains(document.activeElement);
  remark(text, style);
  buttons.replaceChildren(...offers.map(offerButton));
  if (hadFocus) (buttons.querySelector("button") ?? lastFocus)?.focus();
}

/** What the parts of the page have to say of the position. The last that speaks is heard. @type {(() => void)[]} */
export const speakers = [];

/** Go back to that, after a choice or an answer that took its place. */
export function sayAgain() {
  for (const speak of speakers) speak();
}

export const TRAYS = ["memory", "solver"];

/** Show one of `TRAYS`, the first visit's primer, or nothing. @param {string} name */
export function openTray(name) {
  document.body.dataset.tray = name;
  for (const tray of TRAYS) byId(`show-${tray}`).ariaExpanded = `${tray === name}`;
}

/** Where the keyboard returns to when an offer goes away. @type {HTMLElement | null} */
let lastFocus = null;
document.addEventListener("focusin", ({ target }) => {
  if (target instanceof HTMLElement && !target.closest("#offers, dialog")) lastFocus = target;
});

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {KeyboardEvent} event */
export function isArrow({ key }) {
  return key in ARROWS;
}

/**
 * Return the key that was pressed, in lower case. Where the layout gives another alphabet's letter,
 * or a sign in place of a digit as on AZERTY, it is the key that has that place on QWERTY.
 * @param {KeyboardEvent} event
 */
export function keyOf({ key, code }) {
  if (/^[a-z0-9?]$/i.test(key)) return key.toLowerCase();
  const place = /^Digit(\d)$/.exec(code) ?? (/^[\p{L}\p{M}]$/u.test(key) ? /^Key(\w)$/.exec(code) : null);
  return (place?.[1] ?? key).toLowerCase();
}

/** Let the arrow keys go among the buttons of an element, as they lie. @param {HTMLElement} parent */
export function followArrows(parent) {
  parent.addEventListener("keydown", (event) => {
    if (!isArrow(event) || event.altKey || !(event.target instanceof HTMLElement)) return;
    event.preventDefault();
    const [right, down] = ARROWS[event.key];
    const from = event.target.getBoundingClientRect();
    const ahead = [...parent.querySelectorAll("button")].map((button) => {
      const { x, y } = button.getBoundingClientRect();
      const [dx, dy] = [x - from.x, y - from.y];
      const along = dx * right + dy * down;
      return { button, along, cost: along + 4 * Math.abs(dx * down + dy * right) };
    }).filter(({ along }) => along > 1);
    ahead.sort((a, b) => a.cost - b.cost)[0]?.button.focus();
  });
}
