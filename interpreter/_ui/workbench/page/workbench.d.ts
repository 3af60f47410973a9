// The data that `workbench.py` sends. It is only for the type checker.

interface Reason {
  text: string;
  parts: Reason[];
}

interface Mistake extends SourceLine {
  column: number;
  width: number;
  severity: string;
  message: string;
  hint: string;
}

interface WorkbenchTable extends Table {
  hand_over: boolean;
  paused: boolean;
  is_saved: boolean;
  moves_ahead: number;
  may_take_back: boolean;
  mistakes: Mistake[];
  notes: { step: number; seat: number; name: string; text: string }[];
  why_not: (Reason & SourceLine & { move: string })[] | null;
  why: { text: string; reasons: (Reason & SourceLine)[]; lines: SourceLine[]; then: TableDrawing | null } | null;
}

interface RuleFile {
  name: string;
  label: string;
  revision: number;
  author: string | null;
  unsaved: boolean;
  readable: boolean;
  conflict: { where: string; parts: { line: number; yours: string; theirs: string }[] } | null;
}

interface Setting {
  name: string;
  value: number | boolean | string;
  doc?: string;
  min?: number;
  max?: number;
  is_set?: boolean;
}

/** A bag has the count of each entry. */
type CardValue = string | string[] | Record<string, string>;

interface CardField {
  key: string;
  label: string;
  control: "number" | "truth" | "choice" | "line" | "text" | "counts" | "members" | "list";
  choices: [string, string][];
  is_count: boolean;
}

interface ListedCard {
  name: string;
  title: string;
  face: Face | null;
  is_new: boolean;
  where: SourceLine & { is_a_row: boolean };
  values: Record<string, { value: CardValue; saved?: CardValue; in_sheet?: CardValue; has_sheet_changed?: boolean; file?: string }>;
  mistakes: { key: string; severity: string; message: string; hint: string }[];
}

interface CardKind {
  name: string;
  label: string;
  may_add: boolean;
  fields: CardField[];
  cards: ListedCard[];
}

interface CardListing {
  kinds: CardKind[];
  misfits: { kind: string; name: string; values: Record<string, CardValue> }[];
}

interface Progress {
  title: string;
  share_done: number;
  doing: string;
  answers: string[];
  problem: string;
}

interface Study {
  key: number;
  title: string;
  is_stale: boolean;
  warnings: string[];
  answers: { text: string; standing: string | null; is_a_warning: boolean }[];
  changes: { text: string; set: string | null }[];
  ways: { name: string; heading: string; text: string; game: boolean }[];
}

interface Snapshot {
  version: number;
  title: string;
  doc: string;
  has_game: boolean;
  player_counts: number[];
  bots: string[];
  params: Setting[];
  files: RuleFile[];
  records: string[];
  diagnostics: Mistake[];
  tests: (SourceLine & { name: string; diagnostics: Mistake[] })[] | null;
  cards_version: number;
  card_edits_done: Record<string, number>;
  unsaved: string[];
  notice: { text: string; is_problem: boolean; version: number };
  table: WorkbenchTable;
  running: Progress | null;
  studies: Study[];
}
