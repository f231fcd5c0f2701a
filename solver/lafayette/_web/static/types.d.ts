// What the server sends. _present/browser.py writes it.

/** Rank then suit, such as "TH", or "??" for a card that the player has not seen. */
type Card = string;
type Verdict = "winnable" | "unwinnable" | "unknown";
type Rules = Record<string, unknown>;

interface Pile {
  /** As in the notation of moves: "stock", "w", "r", "t1", "upH". */
  name: string;
  kind: "stock" | "waste" | "reserve" | "column" | "up" | "down";
  title: string;
  caption: string;
  /** Bottom first. */
  cards: Card[];
  /** What it shows when empty: a rank or a sign, and a suit. */
  sign: string;
  suit: string;
  closed: boolean;
}

interface Move {
  move: string;
  source: string;
  target: string;
  /** The lowest card that moves. A turn of the stock has none. */
  card: Card | null;
  text: string;
  /** Where it goes, in a word or two. */
  label: string;
  /** Whether a tap offers this legal move. Of several spaces, it offers the first. */
  offered?: boolean;
}

/** A move of a hint or a win. The turns that lead to a card's move share its step. */
interface GuideMove extends Move {
  step: number;
}

interface Table {
  /** The whole game so far, which every request carries. */
  link: string;
  /** The same for every link of one deal under one set of rules. */
  deal: string;
  dealName: string;
  seed: string | null;
  real: boolean;
  rules: Rules;
  rulesName: string;
  status: "open" | "won" | "can-finish" | "stuck" | "cards-wanted";
  piles: Pile[];
  legal: Move[];
  played: string[];
  cardMoves: number;
  canRedo: boolean;
  redeals: number | null;
  base: string;
  /** The turns of the stock, each with its top card last. */
  thisPass: Card[][];
  nextPass: Card[][];
  /** For each real card that is to be named now, its pile. */
  wanted: string[];
  unnamed: Card[];
  /** What has just happened, in words, and the cards that moved, in order. */
  said: string;
  moved: Card[];
}

interface RuleField {
  name: string;
  label: string;
  standard: unknown;
  /** Values with their words. Without them it is a switch, or a number up to `most`. */
  choices: [unknown, string][] | null;
  most: number | null;
  inCanfield: boolean;
}

interface Setup {
  /** The game that `serve` was given. */
  start: Table | null;
  /** The rules of its flags, if it had any. */
  rules: Rules | null;
  fields: RuleField[];
  grades: string[];
  gradeMeaning: string;
}

/** One of the solver's answers. Each question fills the fields that it needs. */
interface Answer {
  text: string;
  verdict?: Verdict;
  verdicts?: Record<string, Verdict>;
  line?: GuideMove[];
  notes?: Record<Card, string>;
  /** The reserve and the stock laid open, by heading. */
  rows?: Record<string, Card[][]>;
  /** The piles in which cards with notes lie covered. */
  hiddenIn?: string[];
  /** How many moves to keep, to stand just before the losing one. */
  backTo?: number;
  fatal?: Move;
  instead?: string[];
  /** By suit and by the number of its cards that go up. Null where that number has been passed. */
  heights?: Record<string, (Verdict | null)[]>;
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Marks {
  cards?: Card[];
  piles?: string[];
  captions?: string[];
  targets?: string[];
  style?: string;
}

interface Offer {
  label: string;
  take: () => void;
  style?: string;
  title?: string;
}
