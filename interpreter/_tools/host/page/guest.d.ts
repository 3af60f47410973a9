// The data that `pages.py` sends. It is only for the type checker.

interface Page {
  role: "seat" | "watcher" | "host";
  title: string;
  doc: string;
  has_failed: boolean;
  take_back: { seat: number; name: string } | null;
  table: Table;
  name?: string;
  turn?: string;
  waiting?: string[];
  notes?: string[];
  has_agreed?: boolean;
}

interface HostPage extends Page {
  seats: { holder: string; name: string; player: string; seconds: number[] }[];
  links: Record<string, string>;
  bots: string[];
  record: string;
  note_count: number;
  all_notes: { step: number; name: string; text: string }[];
}
