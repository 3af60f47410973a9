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
}

interface Face {
  name: string;
  kind: string;
  title: string;
  symbol: string;
  colour: string;
  ink: string;
  rank: string;
  text: string;
  points: number | null;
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
  hidden?: number | null;
  number?: number;
  things?: Thing[];
}

interface Seat extends Thing {
  seat: number;
  player: string;
  score: number | null;
  rank: number | null;
  won?: boolean;
  standing?: string;
  sources?: { label: string; points: number }[];
  holdings: Holding[];
  rows: (Thing & { held: Holding })[];
  boards: Shape[];
}

interface Option {
  label: string;
  help: string;
  sources: string[];
  arguments: { name: string; kind: string }[];
  count?: number;
  picked?: string[];
  to?: string;
}

interface LogLine {
  role: string;
  text: string;
  seat: number | null;
  number?: number;
  lines?: Where[];
}

interface Where {
  file: string;
  line: number;
}

interface Picture {
  boards: { name: string; drawing: Shape }[];
  tiles: (Thing & { doc: string; holdings: Holding[]; markers: Thing[] })[][];
  common: Holding[];
  seats: Seat[];
}

interface Table extends Picture {
  viewer: number | null;
  player: number | null;
  phase: string[];
  question: string;
  moves: string[];
  options: Record<string, Option>;
  words: Record<string, Thing>;
  facts: Holding[];
  verdict: string;
  moves_made: number;
  log: LogLine[];
}
