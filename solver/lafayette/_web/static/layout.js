// Where each pile and each card lies, so that the whole table fits the room that it has.
// Sizes are in widths of a card, unless they are said to be pixels.

export const CARD_HEIGHT = 1.4;
const LANE = 1.12; // A card and the gap beside it.
const WIDEST_PX = 124;
const NARROWEST_LANE_PX = 48; // That still has room for its caption.
const FAN = 0.47; // Of a covered card of the waste, this much shows.
const STEP = { least: 0.37, most: 0.41 }; // And this much of a covered card of a column.
const THICKNESS = 0.004;
const USUAL_COLUMN = { roomy: 7, cramped: 3 }; // A longer one makes the cards smaller, if it must.
const FOUNDATIONS = 4;

/** @typedef {{ lanes: number, rows: number, spots: Record<string, [lane: number, row: number]> }} Plan */
/** @typedef {{ pile: Pile, box: Box, cards: Box[] }} Placed */
/** @typedef {{ width: number, piles: Placed[] }} Layout */

/** Whether a pile is spread downwards, as a column and an open reserve are. @param {Pile} pile */
export function hangsDown({ kind, open }) {
  return kind === "column" || (kind === "reserve" && open > 1);
}

/**
 * Place every pile and card on a board of this size.
 * @param {Pile[]} piles
 * @param {number} widthPx
 * @param {number} heightPx
 * @returns {Layout}
 */
export function layOut(piles, widthPx, heightPx) {
  const columns = piles.filter(({ kind }) => kind === "column");
  const captionPx = widthPx < 600 || heightPx < 500 ? 17 : 28;
  /** @param {Plan} plan @param {number} cards In the longest column. */
  const cardWidth = ({ lanes, rows }, cards) => Math.min(
    WIDEST_PX,
    (widthPx - 4) / (lanes * LANE),
    (heightPx - rows * captionPx - 10) / (rows * CARD_HEIGHT + (cards - 1) * STEP.least),
  );
  // The plan does not depend on the cards, so that no pile jumps in the course of a game.
  const [plan] = plans(columns.length, piles.some(({ kind }) => kind === "down"), piles.filter(hangsDown).length > columns.length)
    .filter(({ lanes }, index) => index === 0 || widthPx / lanes >= NARROWEST_LANE_PX)
    .sort((a, b) => Math.floor(cardWidth(b, 9)) - Math.floor(cardWidth(a, 9)));
  const longest = Math.max(heightPx < 350 ? USUAL_COLUMN.cramped : USUAL_COLUMN.roomy, ...piles.filter(hangsDown).map(({ cards }) => cards.length));
  const width = Math.max(8, Math.floor(cardWidth(plan, longest)));
  const height = width * CARD_HEIGHT;
  const lane = Math.min(Math.max(width * 1.3, NARROWEST_LANE_PX), (widthPx - 4) / plan.lanes);
  const left = (widthPx - lane * plan.lanes + lane - width) / 2;

  // Room to spare goes between the rows, and most of it above the columns.
  const spare = heightPx - 10 - plan.rows * (height + captionPx) - (longest - 1) * STEP.least * width;
  const gap = Math.max(0, Math.min(spare / 5, width * 0.16));

  const placed = piles.map((pile) => {
    const [firstLane, row] = plan.spots[pile.kind];
    const index = piles.filter(({ kind }) => kind === pile.kind).indexOf(pile);
    const x = Math.round(left + (firstLane + index) * lane);
    const y = Math.round(captionPx + 4 + row * (height + captionPx) + gap * (row + 1 + 2 * Number(row === plan.rows - 1)));
    const count = pile.cards.length;
    const step = Math.min(width * STEP.most, (heightPx - 6 - y - height) / Math.max(1, count - 1));
    const cards = pile.cards.map((_, depth) => {
      const spread = pile.kind === "waste" ? Math.max(0, depth - Math.max(0, count - pile.open)) : 0;
      const rise = pile.kind === "stock" || (pile.kind === "reserve" && !hangsDown(pile)) ? depth * THICKNESS * width : 0;
      const drop = hangsDown(pile) ? depth * step : 0;
      return { x: Math.round(x + spread * FAN * width + rise), y: Math.round(y + drop), width, height };
    });
    const top = cards.at(-1) ?? { x, y };
    return { pile, cards, box: { x, y, width: top.x - x + width, height: top.y - y + height } };
  });
  return { width, piles: placed };
}

/**
 * The ways to arrange the piles, narrowest first: each kind's first lane and its row. The waste takes two lanes.
 * @param {number} columns
 * @param {boolean} hasDown
 * @param {boolean} hasOpenReserve It needs a lane of its own in the last row.
 * @returns {Plan[]}
 */
function plans(columns, hasDown, hasOpenReserve) {
  /** The reserve stands left of the columns. @param {number} lanes @param {number} row @returns {Plan["spots"]} */
  const lastRow = (lanes, row) => ({ reserve: [0, row], column: [Math.min(lanes - columns, Math.max(lanes - FOUNDATIONS, 1.5)), row] });
  const lanes = Math.max(7.2, columns + 1.3);
  const homes = lanes - FOUNDATIONS;
  if (!hasDown) return [{ lanes, rows: 2, spots: { stock: [0, 0], waste: [1.1, 0], up: [homes, 0], ...lastRow(lanes, 1) } }];

  const narrow = Math.max(6, columns + 1.3);
  /** @type {Plan["spots"]} */
  const stacked = { stock: [0, 0], waste: [0, 1], up: [narrow - FOUNDATIONS, 0], down: [narrow - FOUNDATIONS, 1] };
  /** @type {Plan} */
  const tall = columns <= 5 || hasOpenReserve
    ? { lanes: narrow, rows: 3, spots: { ...stacked, ...lastRow(narrow, 2) } }
    : { lanes: 7, rows: 3, spots: { ...stacked, up: [3, 0], down: [3, 1], reserve: [1.5, 0], column: [7 - columns, 2] } };
  /** @type {Plan["spots"]} */
  const inOneRow = { stock: [0, 0], waste: [1.1, 0], up: [3.2, 0], down: [7.5, 0], reserve: [0, 1], column: [Math.min(3.2 + Math.max(0, 6.3 - columns) / 2, 11.5 - columns), 1] };
  return [tall, { lanes: 11.5, rows: 2, spots: inOneRow }];
}

/** How far apart two boxes are, in pixels: 0 if they touch. @param {Box} a @param {Box} b */
export function distance(a, b) {
  const dx = Math.max(0, a.x - b.x - b.width, b.x - a.x - a.width);
  const dy = Math.max(0, a.y - b.y - b.height, b.y - a.y - a.height);
  return Math.hypot(dx, dy);
}
