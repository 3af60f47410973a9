// The data that `snapshots.py` sends. It is only for the type checker.

interface Snapshot {
  role: "seat" | "replaced" | "watcher" | "host";
  title: string;
  doc: string;
  has_failed: boolean;
  game: number;
  is_over: boolean;
  verdict: string;
  announcement: { text: string; number: number };
  take_back: { seat: number; name: string; awaited: string[] } | null;
  may_take_back?: boolean;
  has_resigned?: boolean;
  table: Table;
  name?: string;
  decision?: string;
  pending?: string[];
  notes?: string[];
  has_agreed?: boolean;
}

interface Note {
  step: number;
  name: string;
  text: string;
}

interface HostSnapshot extends Snapshot {
  seats: { recipient: string; name: string; player: string; seconds: number[] }[];
  links: Record<string, string>;
  root: string;
  is_root_given: boolean;
  bots: string[];
  record: string;
  note_count: number;
  all_notes: Note[];
  earlier: { file: string; verdict: string; notes: Note[] }[];
}
