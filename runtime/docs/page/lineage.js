// The lineage of nodes, and of one column.

/** @type {(entry: Entry) => Mark | undefined} */
const worstMarkOf = (entry) => {
  const [step, ofTests] = [stepById.get(entry.id), testMarkOf(entry)];
  const own = step && outcomeOf(step) !== "done" ? { ...markOf(step), label: markOf(step).label.split(":")[0] } : undefined;
  return own?.outcome === "failed" ? own : (ofTests ?? own);
};

/** @type {(entries: Entry[]) => Box[]} */
const boxesOf = (entries) => {
  /** @type {(entry: Entry) => Box} */
  const boxOf = (entry) => {
    const box = { id: entry.id, name: nameOf(entry), kind: entry.kind, mark: worstMarkOf(entry), parents: [] };
    return entry.is_hidden ? { ...box, caption: "", isDashed: true } : { ...box, caption: kindLabel(entry), href: address(entry.kind, entry.id) };
  };
  const boxes = new Map(entries.map((entry) => [entry, boxOf(entry)]));
  for (const [entry, box] of boxes) box.parents = parentsOf(entry).flatMap((parent) => boxes.get(parent) ?? []);
  return [...boxes.values()];
};

/** @type {(select: string, exclude: string) => HTMLElement} */
const selectorForm = (select, exclude) => {
  /** @type {(id: string, value: string, placeholder: string) => HTMLInputElement} */
  const input = (id, value, placeholder) =>
    /** @type {HTMLInputElement} */ (html("input", { id, value, placeholder, autocomplete: "off", autocapitalize: "off", spellcheck: "false" }));
  const inputs = [input("select", select, "+orders+  tag:nightly  source:shop+"), input("exclude", exclude, "")];
  const form = html("form", { class: "selectors" }, inputs.map((it) => html("label", {}, `--${it.id}`, it)), html("button", {}, "Show"));
  form.onsubmit = (event) => {
    event.preventDefault();
    location.hash = lineageAddress(inputs[0].value.trim(), inputs[1].value.trim());
  };
  return form;
};

/** @type {(subject: Entry | undefined, query: Address["query"]) => HTMLElement} */
const lineageView = (subject, query) => {
  const [given, exclude] = [query.get("g_i"), query.get("g_e") ?? ""];
  const select = given ?? (subject ? `+${selectorOf(subject)}+` : "");
  /** @type {(status: string, graph?: HTMLElement) => HTMLElement} */
  const page = (status, graph) => html("article", { class: "wide" },
    html("h1", {}, "Lineage", subject && !given && ` of ${subject.name}`),
    selectorForm(select, exclude),
    html("p", { class: "aside", role: "status" }, status, " ", (select || exclude) && html("a", { href: "#!/lineage" }, "Show the whole project")),
    graph);
  try {
    const left = selected(exclude);
    const entries = (select ? [...selected(select)] : graphEntries).filter((entry) => !left.has(entry));
    const named = [...selected(select.replace(/@|\d*\+(?=\w)|\+\d*/g, ""))];
    const focus = named.length === 1 ? named[0] : subject;
    return entries.length ? page(`${entries.length.toLocaleString()} shown.`, drawGraph(boxesOf(entries), focus?.id, true)) : page("Nothing matches.");
  } catch (error) {
    return page(error instanceof Error ? error.message : String(error));
  }
};

/** @type {(node: string, column: string) => string} */
const columnKey = (node, column) => `${node}/${column}`;

/**
 * A node's rows stand among its columns, as one with no name.
 * @typedef {{ entry: Entry, name: string, parents: Parents | null }} Traced
 */
const tracedColumns = new Map(graphEntries.flatMap((entry) =>
  [...entry.columns, { name: "", parents: entry.rows }].map(({ name, parents }) => [columnKey(entry.id, name), { entry, name, parents }])));

/**
 * An incremental model's reading of its own table is left out.
 * @type {(column: Traced) => Traced[]}
 */
const originsOf = ({ entry, parents }) =>
  (parents?.known ?? []).filter(({ node }) => node !== entry.id).flatMap(({ node, column }) => tracedColumns.get(columnKey(node, column)) ?? []);

/** @type {Map<Traced, Traced[]> | undefined} */
let readersByColumn;

/** @type {(column: Traced) => Traced[]} */
const readersOf = (column) => (readersByColumn ??= groupBy([...tracedColumns.values()], originsOf)).get(column) ?? [];

/** @type {(entry: Entry) => string | undefined} */
const doubtOf = (entry) => entry.unknown ?? [...entry.columns.map((it) => it.parents), entry.rows].find((it) => it?.unknown)?.unknown ?? undefined;

/** @type {(column: Traced) => Box} */
const columnBox = ({ entry, name }) => {
  const box = { id: columnKey(entry.id, name), kind: entry.kind, parents: [] };
  const href = entry.is_hidden ? undefined : name ? address("column", entry.id, name) : address(entry.kind, entry.id);
  return name ? { ...box, name, caption: nameOf(entry), href } : { ...box, name: nameOf(entry), caption: "chooses its rows by it", href, isDashed: true };
};

/** @type {(focus: Traced) => HTMLElement} */
const columnView = (focus) => {
  const [above, below] = [reach([focus], originsOf), reach([focus], readersOf)];
  const boxes = new Map([...above, ...below].map((column) => [column, columnBox(column)]));
  for (const [column, box] of boxes) box.parents = originsOf(column).flatMap((origin) => boxes.get(origin) ?? []);

  /** @type {Map<Entry, string>} */
  const doubts = new Map();
  /** @type {(entry: Entry, reason: string, name: string, parents: Box[]) => Box} */
  const unknownBox = (entry, reason, name, parents) => {
    doubts.set(entry, reason);
    return { id: `${entry.id}/?`, name, caption: name === "unknown" ? "" : "unknown: may use it", kind: "unknown", isDashed: true, parents };
  };
  /** @type {Box[]} */
  const unknowns = [];
  for (const column of above) {
    const reason = column.parents ? column.parents.unknown : (column.entry.unknown ?? "its table lacks this column");
    if (reason) boxes.get(column)?.parents.push(unknowns[unknowns.push(unknownBox(column.entry, reason, "unknown", [])) - 1]);
  }
  for (const [child, inputs] of groupBy(below.filter((it) => it.name), (column) => childrenOf(column.entry))) {
    const reason = doubtOf(child);
    if (reason) unknowns.push(unknownBox(child, reason, nameOf(child), inputs.flatMap((input) => boxes.get(input) ?? [])));
  }
  const rows = tracedColumns.get(columnKey(focus.entry.id, ""));
  const choosers = (rows ? originsOf(rows) : []).map(({ entry, name }) =>
    [" ", html(entry.is_hidden ? "code" : "a", { class: "badge", href: address("column", entry.id, name) }, `${nameOf(entry)}.${name}`)]);
  return html("article", { class: "wide" },
    html("h1", {}, html("a", { href: address(focus.entry.kind, focus.entry.id) }, focus.entry.name), `.${focus.name}`),
    aside("What gives this column its value is on the left, and what uses it is on the right."),
    drawGraph([...boxes.values(), ...unknowns], columnKey(focus.entry.id, focus.name), true),
    choosers.length > 0 && html("p", { class: "choosers" }, "Its rows are chosen by", choosers.flat()),
    [...doubts].map(([entry, reason]) => html("p", { class: "doubt" }, `Not all of ${nameOf(entry)} is traced: ${reason}.`)));
};
