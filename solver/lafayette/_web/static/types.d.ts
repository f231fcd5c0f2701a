// What the server sends. _present/browser*.py write it.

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
  /** How many cards at its top lie open to view. */
  open: number;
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
  /** How many cards are on the foundations. */
  home: number;
  /** The rules in brief: lines of text, each with fans of cards as its picture. */
  primer: { fans: [rank: string, suit: string][][]; text: string }[];
  /** The turns of the stock, each with its top card last. */
  thisPass: Card[][];
  nextPass: Card[][];
  /** The places of the real cards that are to be named now, lowest first. */
  wanted: { kind: Pile["kind"]; depth: number }[];
  unnamed: Card[];
  /** What has just happened, in words, and the cards that moved, in order. */
  said: string;
  moved: Card[];
}

interface RuleField {
  name: string;
  label: string;
  /** "heights" is a choice that may also be made suit by suit. */
  kind: "switch" | "number" | "choice" | "heights";
  /** What a switch means, or what an empty number means. */
  note?: string;
  /** Values with their words. */
  choices?: [unknown, string][];
}

/** One pile of the entry form. */
interface EntryRow {
  name: string;
  title: string;
  prompt: string;
  /** What is tapped: its top card, the top card of each suit, or all its cards. */
  takes: "top" | "tops" | "all";
  /** How many cards it must have, or 0 for any number. */
  needs: number;
  /** The label for its count of unknown cards, if it has one. */
  hidden: string;
  takesUnknown: boolean;
}

/** What has been entered. `hidden` counts the unknown cards at the bottom of a pile. */
interface Draft {
  rules: Rules;
  atStart: boolean;
  piles: Record<string, Card[]>;
  hidden: Record<string, number>;
  redeals: number | null;
}

interface EntryForm {
  draft: Draft;
  start: EntryRow[];
  middle: EntryRow[];
}

interface Setup {
  /** The game that `serve` was given. */
  start: Table | null;
  /** The rules of its flags, if it had any. */
  rules: Rules | null;
  /** Differs from one run of `serve` to the next. */
  run: string | null;
  /** The first field chooses the game. */
  fields: RuleField[];
  games: Record<string, Rules>;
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
  /** Whether quick clicks all count. */
  repeats?: boolean;
}
