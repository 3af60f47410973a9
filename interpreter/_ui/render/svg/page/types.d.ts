// The data that `view.py` sends. It is only for the type checker.

/** SVG as `[tag, attributes, ...children]`. */
type Shape = [string, Record<string, string | number>, ...(Shape | string)[]];

interface Token {
  label: string;
  count: number;
  symbol?: string;
  colour?: string;
  ink?: string;
}

interface Entry {
  label: string;
  symbol: string;
  number: number | null;
  tokens: Token[];
  is_counted?: boolean;
  printed?: string;
}

interface TextSymbol {
  name: string;
  label: string;
  symbol: string;
  colour: string;
  picture: boolean;
}

type TextLine = (string | TextSymbol)[];

interface Face {
  name: string;
  kind: string;
  title: string;
  symbol: string;
  colour: string;
  ink: string;
  rank: string;
  text: string;
  lines: TextLine[];
  points: number | null;
  printed_points?: string;
  picture: boolean;
  names: string[];
  cost: Entry[];
  gives: Entry[];
  tags: Entry[];
}

interface Thing extends Token {
  name: string;
  seat?: number;
  pips?: number;
  face?: Face;
  tile?: Shape;
  sides?: number;
  /** What its keywords mean, if a move names it. */
  terms?: string[];
  /** The parts of tiles that are joined to this one. */
  region?: string[];
  holdings?: Holding[];
  is_new?: boolean;
  by?: number | null;
}

interface Holding {
  field: string;
  label: string;
  help?: string;
  symbol?: string;
  is_new?: boolean;
  is_past?: boolean;
  is_secret?: boolean;
  is_a_bag?: boolean;
  hidden?: number | null;
  number?: number;
  printed?: number | null;
  things?: Thing[];
  free_slots?: number;
}

interface Seat extends Thing {
  seat: number;
  player: string;
  score: number | null;
  is_score_partial?: boolean;
  rank: number | null;
  won?: boolean;
  status?: string;
  sources?: { label: string; points: number }[];
  holdings: Holding[];
  rows: (Thing & { held: Holding })[];
  boards: Shape[];
}

interface Argument {
  name: string;
  kind: string;
  /** Each is a piece of state, or "" for anywhere, and the seat that holds it. */
  piles: [string, number | null][];
  row?: string | null;
}

/** What one click adds to a move. */
interface Choosing {
  words: string[];
  option?: string;
}

interface Consequence {
  text: string;
  things: Thing[];
  is_sequel: boolean;
}

interface Guide {
  title: string;
  doc: TextLine[];
  credit: string;
  sections: { heading: string; lines: TextLine[] }[];
  lists: { heading: string; rows: { label: string; lines: TextLine[] }[] }[];
  /** Each line is how deep it is indented, and its words. */
  rules: { heading: string; lines: [number, string][] }[];
  decks: { heading: string; things: Thing[] }[];
}

interface Option {
  label: string;
  help: string;
  sentence?: string;
  pile?: string;
  arguments: Argument[];
  count?: number;
  picked?: string[];
  to?: string;
}

interface LogLine {
  role: string;
  text: string;
  seat: number | null;
  number?: number;
  lines?: SourceLine[];
}

interface SourceLine {
  file: string;
  line: number;
}

interface TableDrawing {
  boards: { name: string; drawing: Shape }[];
  panels: (Thing & { doc: string; holdings: Holding[]; markers: Thing[] })[][];
  common: Holding[];
  seats: Seat[];
}

interface Table extends TableDrawing {
  viewer: number | null;
  player: number | null;
  phase: string[];
  /** Such as "Round 3". */
  round: string;
  notices: string[];
  question: string;
  sentence?: string;
  /** Such as "2 of 3", for a choice that is asked a number of times. */
  progress?: string;
  /** What ends it, for a choice that is asked while some number is too high or too low. */
  until?: string;
  answering?: { who: string; text: string; things: Thing[] } | null;
  /** The card whose effect asks the question, or else one that the question names. */
  subject?: Thing | null;
  unavailable?: { name: string; label: string; pile: string | null; kind: string | null }[];
  score_label: string;
  moves: string[];
  options: Record<string, Option>;
  words: Record<string, Thing>;
  counters: Holding[];
  verdict: string;
  moves_made: number;
  log: LogLine[];
}
