// The shapes that `src/content.rs`, `src/fields.rs` and `src/last_run.rs` write.

interface Content {
  project: string;
  adapter: string;
  generated_at: string;
  overview_html: string;
  entries: Entry[];
  selectable_configs: string[];
  last_run: LastRun | null;
}

interface Entry {
  id: string;
  kind: string;
  name: string;
  is_hidden: boolean;
  package: string;
  path: string;
  fqn: string[];
  config: Record<string, string[]>;
  materialized: string | null;
  relation: string | null;
  url: string | null;
  description_html: string;
  tags: string[];
  facts: [string, string][];
  parents: string[];
  macros: string[];
  columns: Field[];
  rows: Parents | null;
  unknown: string | null;
  test: { kind: string; column: string | null; subjects: string[] } | null;
  code: string | null;
  compiled_code: string | null;
  compile_error: string | null;
}

interface Field {
  name: string;
  data_type: string | null;
  description_html: string;
  tags: string[];
  facts: [string, string][];
  is_absent: boolean;
  parents: Parents | null;
}

interface Parents {
  known: { node: string; column: string }[];
  unknown: string | null;
}

interface LastRun {
  command: string;
  started_at: string;
  steps: Step[];
}

interface Step {
  id: string;
  status: string;
  skip_reason: string | null;
  message: string | null;
  start: number;
  seconds: number;
  reason: string | null;
  blocked_by: string | null;
  seconds_saved: number | null;
  seconds_on_proof: number | null;
}

// The script's own.

type Child = Node | string | null | undefined | false;
type Attributes = Record<string, string | number>;
type Outcome = "done" | "saved" | "warned" | "failed" | "blocked";
type Mark = { outcome: Outcome; label: string };
type Point = { x: number; y: number };
type View = Point & { scale: number };
type Address = { view: string; names: string[]; query: Map<string, string>; anchor: string };
/** What Back brings back. */
type Memory = { scroll?: number; tab?: number; view?: View };

/** A node or a column, as a graph draws it. */
type Box = {
  id: string;
  name: string;
  caption: string;
  kind: string;
  href?: string;
  mark?: Mark;
  /** It, and its edges, stand for something less than a value or a known node. */
  isDashed?: boolean;
  parents: Box[];
};
type Place = Point & { width: number; rank: number };
type Layout = {
  places: Map<Box, Place>;
  width: number;
  height: number;
  /** The left and right of each column. */
  spans: [number, number][];
  /** The nearest height at which an edge can cross that column without passing behind a box. */
  lane: (rank: number, y: number) => number;
};
type Scene = { element: SVGElement; layout: Layout; nodes: Map<Element, Place>; focus: Place | undefined };
