// In a game from elsewhere: naming each card that turns up, and correcting a wrong name.

import { UNSEEN, byId, cardSign, chip, offerButton, say, sayAgain, spoken } from "./dom.js";
import { Refusal, correctCard, inTurn, onChange, send, table } from "./game.js";
import { edit } from "./entry.js";
import { cardPicker } from "./picker.js";

const sheet = byId("naming");
/** The cards picked so far. Of a turn, the top one comes first, since it alone is sure to show. @type {Card[]} */
let picked = [];
let isCorrecting = false;
/** @type {Element | null} */
let focusBefore = null;

const dim = cardPicker(byId("naming-picker"), sheet, pick);

/** It waits its turn, so that a player who types ahead names the cards that come next. @param {Card} card */
function pick(card) {
  inTurn(async () => {
    if (sheet.hidden) return;
    if (!isCorrecting && card !== UNSEEN && (picked.includes(card) || !table.unnamed.includes(card))) {
      return say(`The ${cardSign(card)} has been named already. If that was the slip, correct it.`, [{ label: "Correct", take: correct }], "fault");
    }
    say("");
    picked.push(card);
    if (picked.length < (isCorrecting ? 2 : table.wanted.length)) return drawSheet();
    const cards = picked;
    reset(isCorrecting);
    await (isCorrecting ? sendCorrection(cards[0], cards[1]) : send("name", { cards: cards.toReversed() }));
  });
}

/** @param {Card} wrong @param {Card} right */
async function sendCorrection(wrong, right) {
  try {
    await correctCard(wrong, right);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message, [{ label: "Edit the table", take: () => (cancel(), edit()) }], "fault");
  }
}

/** Return the cards from the lowest unnamed one to the top of its pile, and where the next pick goes. */
function turnedUp() {
  const { wanted, piles } = table;
  const cards = [...piles.find(({ kind }) => kind === wanted[0].kind)?.cards ?? []];
  const depths = wanted.map(({ depth }) => depth).reverse();
  picked.forEach((card, index) => cards[depths[index]] = card);
  return { cards: cards.slice(wanted[0].depth), next: depths[picked.length] - wanted[0].depth };
}

/** @param {Card[]} cards @param {number} next */
function prompt(cards, next) {
  if (isCorrecting) return picked.length ? `What is the ${cardSign(picked[0])} really?` : "Which card did you name wrongly?";
  const above = cards[next + 1];
  if (!above) return `Which card is on top of the ${table.wanted[0].kind}?`;
  return `Which card lies under ${above === UNSEEN ? "that one" : `the ${cardSign(above)}`}?`;
}

function drawSheet() {
  const isOpen = isCorrecting || table.wanted.length > 0;
  const [wasOpen, hadFocus] = [!sheet.hidden, sheet.contains(document.activeElement)];
  if (isOpen && !wasOpen) focusBefore = document.activeElement;
  sheet.hidden = !isOpen;
  if (!isOpen) return hadFocus && focusBefore instanceof HTMLElement && focusBefore.focus();

  const { cards, next } = isCorrecting ? { cards: [picked[0] ?? UNSEEN, UNSEEN], next: picked.length } : turnedUp();
  byId("naming-prompt").replaceChildren(...spoken(prompt(cards, next)));
  byId("naming-cards").replaceChildren(...cards.map((card, index) => chip(card, index === next ? "lf-marked" : "")));
  dim((card) => isCorrecting ? !picked.length && table.unnamed.includes(card) : picked.includes(card) || !table.unnamed.includes(card));
  /** @type {(Offer | false)[]} */
  const actions = [
    !isCorrecting && picked.length > 0 && { label: "I can’t see more", take: () => table.wanted.slice(picked.length).forEach(() => pick(UNSEEN)) },
    picked.length > 0 && { label: "Erase", take: () => (picked.pop(), drawSheet()) },
    isCorrecting ? { label: "Cancel", take: cancel } : !picked.length && { label: "Correct an earlier card", take: correct },
  ];
  byId("naming-actions").replaceChildren(...actions.flatMap((action) => action ? offerButton({ ...action, style: "" }) : []));
  if (!wasOpen || (hadFocus && !sheet.contains(document.activeElement))) sheet.focus();
}

/** @param {boolean} correcting */
function reset(correcting) {
  [picked, isCorrecting] = [[], correcting];
  drawSheet();
}

function cancel() {
  reset(false);
  sayAgain();
}

export function correct() {
  say("");
  reset(true);
}

export function startNaming() {
  onChange(() => reset(false));
}
