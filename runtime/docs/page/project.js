// The project's facts, indexed.

/** @type {Content} */
const content = JSON.parse(byId("content").textContent ?? "");

/** @type {<T, K>(items: T[], keysOf: (item: T) => K[]) => Map<K, T[]>} */
const groupBy = (items, keysOf) => {
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
};

/**
 * What can be reached from these in one direction, nearest first, and they themselves.
 * @type {<T>(starts: T[], next: (item: T) => T[], steps?: number) => T[]}
 */
const reach = (starts, next, steps = Infinity) => {
  const distances = new Map(starts.map((start) => [start, 0]));
  for (const [item, distance] of distances) {
    if (distance >= steps) break;
    for (const other of next(item)) if (!distances.has(other)) distances.set(other, distance + 1);
  }
  return [...distances.keys()];
};

const entryById = new Map(content.entries.map((entry) => [entry.id, entry]));
const stepById = new Map(content.last_run?.steps.map((step) => [step.id, step]));
const shownEntries = content.entries.filter((entry) => !entry.is_hidden);
/** With the hidden ones, since a selector reaches through them. */
const graphEntries = content.entries.filter((entry) => entry.kind !== "macro" && !entry.test);
const childrenById = groupBy(graphEntries, (entry) => entry.parents);
const testsBySubject = groupBy(shownEntries, (entry) => entry.test?.subjects ?? []);
const callersByMacro = groupBy(shownEntries, (entry) => entry.macros);

/** @type {(ids: string[]) => Entry[]} */
const entriesOf = (ids) => ids.flatMap((id) => entryById.get(id) ?? []);

/** @type {(entry: Entry) => Entry[]} */
const parentsOf = (entry) => entriesOf(entry.parents);

/** @type {(entry: Entry) => Entry[]} */
const childrenOf = (entry) => childrenById.get(entry.id) ?? [];

/** @type {(entry: Entry) => string} */
const kindLabel = (entry) => (entry.materialized ?? entry.kind).replaceAll("_", " ");

/** @type {(kind: string) => string} */
const plural = (kind) => `${kind.replace("_", " ").replace(/is$/, "e").replace(/y$/, "ie")}s`;

/** @type {(entry: Entry) => string} */
const nameOf = (entry) => (entry.is_hidden ? `a hidden ${entry.kind}` : entry.name);

/**
 * A long name wraps after an underscore, and not inside a word.
 * @type {(name: string) => Child[]}
 */
const breakable = (name) => name.split(/(?<=_)/).flatMap((word) => [word, name.length > 20 && html("wbr")]);

/** @type {(entry: Entry) => HTMLElement} */
const linkTo = (entry) => {
  const attributes = { class: "entry", "data-kind": entry.kind };
  const parts = [html("i"), html("span", {}, breakable(nameOf(entry)))];
  return entry.is_hidden ? html("span", attributes, parts) : html("a", { ...attributes, href: address(entry.kind, entry.id) }, parts);
};

/** @type {Record<string, Outcome>} */
const OUTCOMES = { success: "done", pass: "done", "no-op": "done", warn: "warned", skipped: "blocked" };

/** @type {(step: Step) => Outcome} */
const outcomeOf = (step) => (step.skip_reason ? "saved" : (OUTCOMES[step.status] ?? "failed"));

/** @type {(step: Step) => Mark} */
const markOf = (step) => {
  const skipped = step.skip_reason && `skipped: ${step.skip_reason.replaceAll("_", " ")}`;
  return { outcome: outcomeOf(step), label: skipped || (step.status === "skipped" ? "not run" : step.status) };
};

/**
 * The worst that its tests found, if that is anything.
 * @type {(entry: Entry) => Mark | undefined}
 */
const testMarkOf = (entry) => {
  const outcomes = (testsBySubject.get(entry.id) ?? []).flatMap((test) => stepById.get(test.id) ?? []).map(outcomeOf);
  if (outcomes.includes("failed")) return { outcome: "failed", label: "test failed" };
  return outcomes.includes("warned") ? { outcome: "warned", label: "test warned" } : undefined;
};

/** @type {(mark: Mark) => HTMLElement} */
const badge = ({ outcome, label }) => html("span", { class: "badge", "data-outcome": outcome }, label);

/** @type {(id: string) => HTMLElement} */
const outcomeBadge = (id) => {
  const step = stepById.get(id);
  return step ? badge(markOf(step)) : html("span", { class: "badge" }, "not in the last run");
};
