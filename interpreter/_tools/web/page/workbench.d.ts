// The data that `workbench.py` sends. It is only for the type checker.

declare const ace: any;

interface Reason {
  text: string;
  parts: Reason[];
}

interface Mistake extends Where {
  column: number;
  width: number;
  severity: string;
  message: string;
  hint: string;
}

interface Sitting extends Table {
  hand_over: boolean;
  paused: boolean;
  moves_ahead: number;
  may_take_back: boolean;
  mistakes: Mistake[];
  notes: { step: number; seat: number; name: string; text: string }[];
  why: (Reason & Where & { move: string })[] | null;
  because: { text: string; reasons: (Reason & Where)[]; lines: Where[]; then: Picture | null } | null;
}

interface RuleFile {
  name: string;
  label: string;
  revision: number;
  author: string | null;
  unsaved: boolean;
  savable: boolean;
  conflict: { where: string; parts: { line: number; yours: string; theirs: string }[] } | null;
}

interface Setting {
  name: string;
  value: number | boolean | string;
  label?: string;
  doc?: string;
  min?: number;
  max?: number;
  is_set?: boolean;
  choices?: string[];
}

interface Lab {
  title: string;
  done: number;
  games: number;
  doing: string;
  running: boolean;
  ready: boolean;
  stale: boolean;
  findings: string[];
  warnings: string[];
  problem: string;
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
  tests: (Where & { name: string; diagnostics: Mistake[] })[] | null;
  form: (Where & { title: string; fields: Setting[]; tab: string; number: number }) | null;
  notice: { text: string; is_problem: boolean };
  table: Sitting;
}
