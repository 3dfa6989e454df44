// The page of one model, source, test, macro or the like.

/** How many neighbours the small graph shows on each side. */
const NEIGHBOURS = 12;

/** @type {(entry: Entry) => Child} */
const nearbySection = (entry) => {
  const sides = [parentsOf, childrenOf].map((next) => reach([entry], next, 2).slice(1));
  if (entry.test || !sides.flat().length) return null;
  const shown = sides.flatMap((side) => side.slice(0, NEIGHBOURS));
  const others = sides.flat().length - shown.length;
  const whole = html("a", { href: address("lineage", entry.id) }, others ? `${others} more in the full lineage` : "Full lineage");
  return html("section", {}, html("h2", {}, "Lineage", whole), drawGraph(boxesOf([entry, ...shown]), entry.id, false));
};

/** @type {(test: Entry) => HTMLElement} */
const testBadge = (test) => {
  const step = stepById.get(test.id);
  const attributes = { class: "badge", href: address(test.kind, test.id), title: step ? markOf(step).label : "not in the last run" };
  return html("a", { ...attributes, "data-outcome": step ? outcomeOf(step) : "" }, test.test?.kind);
};

/** @type {(entry: Entry, tests: Entry[]) => Child} */
const columnSection = (entry, tests) => {
  if (!entry.columns.length) return null;
  /** @type {(name: string) => string} */
  const folded = (name) => name.replaceAll('"', "").toLowerCase();
  const byColumn = groupBy(tests, ({ test }) => (test?.column ? [folded(test.column)] : []));
  const rows = entry.columns.map(({ name, parents, data_type: type, is_absent: isAbsent, tags, facts, description_html: description }) => [
    [html("code", {}, parents ? html("a", { href: address("column", entry.id, name) }, name) : name), isAbsent && " ",
      isAbsent && badge({ outcome: "warned", label: "not in the table" })],
    type && html("code", { class: "aside" }, type.toLowerCase()),
    [description && prose(description), ...[...tags, ...facts.map((fact) => fact.join(": "))].map((label) => html("span", { class: "badge" }, label))],
    (byColumn.get(folded(name)) ?? []).map(testBadge),
  ]);
  return entry.kind === "macro"
    ? section("Arguments", table(["Name", "Type", "Description"], rows.map((row) => row.slice(0, 3))))
    : section("Columns", table(["Name", "Type", "Description", "Tests"], rows));
};

/** @type {(entry: Entry) => HTMLElement} */
const factList = (entry) => {
  /** @type {[string, Child | Child[]][]} */
  const facts = [
    ["relation", entry.relation],
    ["tests", entry.test && entriesOf(entry.test.subjects).map(linkTo)],
    ["column", entry.test?.column],
    ["kind", entry.test?.kind],
    ["file", entry.path],
    ["package", entry.package !== content.project && entry.package],
    ["tags", entry.tags.join(", ")],
    ["link", entry.url && html("a", { href: entry.url }, entry.url)],
    ...entry.facts,
  ];
  return html("dl", {}, facts.map(([label, value]) => value && html("div", {}, html("dt", {}, label), html("dd", {}, value))));
};

/** @type {(title: string, entries: Entry[]) => Child} */
const linkSection = (title, entries) => entries.length > 0 && section(title, appendLazily(html("div", { class: "links card" }), entries, linkTo));

/** @type {(entry: Entry) => HTMLElement} */
const resourceView = (entry) => {
  const [tests, step, ofTests] = [testsBySubject.get(entry.id) ?? [], stepById.get(entry.id), testMarkOf(entry)];
  const testRows = tests.map((test) => [linkTo(test), test.test?.kind, outcomeBadge(test.id)]);
  return html("article", {},
    html("header", {}, html("h1", {}, entry.name),
      html("span", { class: "badge", "data-kind": entry.kind }, kindLabel(entry)), step && outcomeBadge(entry.id), ofTests && badge(ofTests)),
    step && explanation(step),
    prose(entry.description_html),
    entry.compile_error ? html("pre", { class: "complaint", "data-outcome": "failed" }, entry.compile_error) : step && complaint(step),
    factList(entry),
    nearbySection(entry),
    columnSection(entry, tests),
    tests.length > 0 && section("Tests", table(["Name", "Kind", "Last run"], testRows)),
    linkSection("Referenced by", callersByMacro.get(entry.id) ?? []),
    linkSection("Depends on", [...(entry.test ? parentsOf(entry) : []), ...entriesOf(entry.macros)]),
    codeSection(entry));
};

/** @type {(name: string) => HTMLElement | undefined} */
const sourceListView = (name) => {
  const tables = shownEntries.filter((entry) => entry.kind === "source" && entry.name.startsWith(`${name}.`));
  const rows = tables.map((entry) => [linkTo(entry), html("code", {}, entry.relation), prose(entry.description_html)]);
  if (!rows.length) return undefined;
  return html("article", {}, html("h1", {}, name), aside(html("a", { href: lineageAddress(`source:${name}+`, "") }, "Lineage")),
    table(["Table", "Relation", "Description"], rows));
};
