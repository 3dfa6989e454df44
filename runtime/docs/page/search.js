// Finds entries by all that people know them by.

const KIND_ORDER = ["model", "source", "seed", "snapshot", "exposure"];

/** @type {(entry: Entry) => number} */
const kindRank = (entry) => {
  if (KIND_ORDER.includes(entry.kind)) return KIND_ORDER.indexOf(entry.kind);
  return KIND_ORDER.length + (entry.kind === "macro" ? 2 : Number(Boolean(entry.test)));
};

const collator = new Intl.Collator(undefined, { numeric: true });
const sortedEntries = [...shownEntries].sort((a, b) => kindRank(a) - kindRank(b) || collator.compare(a.name, b.name));

/** @type {(safeHtml: string) => string} */
const plainText = (safeHtml) =>
  safeHtml.replace(/<[^>]*>/g, "").replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&quot;", '"').replaceAll("&amp;", "&");

/** @type {(facts: [string, string][]) => string[]} */
const factTexts = (facts) => facts.map((fact) => fact.join(": "));

/**
 * Where a word can be found, best first.
 * @type {[string, (entry: Entry) => (string | null)[]][]}
 */
const SEARCH_PLACES = [
  ["", (entry) => [entry.name]],
  ["relation", (entry) => [entry.relation?.replace(/["`]/g, "") ?? null]],
  ["column", (entry) => entry.columns.map((column) => column.name)],
  ["tag", (entry) => [entry, ...entry.columns].flatMap((it) => it.tags)],
  ["property", (entry) => [entry, ...entry.columns].flatMap((it) => factTexts(it.facts))],
  ["description", (entry) => [entry, ...entry.columns].map((it) => plainText(it.description_html))],
  ["file", (entry) => [entry.path]],
  ["SQL", (entry) => [entry.code, entry.test ? null : entry.compiled_code]],
];

/** @type {{ entry: Entry, texts: string[] }[] | undefined} */
let searchIndex;

/** @type {(query: string) => { entry: Entry, place: string }[]} */
const search = (query) => {
  searchIndex ??= sortedEntries.map((entry) => ({ entry, texts: SEARCH_PLACES.map(([, read]) => read(entry).join("\n").toLowerCase()) }));
  const words = query.split(/\s+/);
  const found = searchIndex.flatMap(({ entry, texts }) => {
    const places = words.map((word) => texts.findIndex((text) => text.includes(word)));
    if (places.includes(-1)) return [];
    const worst = Math.max(...places);
    // A test's name repeats those of its model and its column, which are more likely meant.
    const rank = worst - Number(texts[0] === query) - Number(texts[0].startsWith(query)) + (entry.test ? 4.5 : 0);
    return { entry, place: SEARCH_PLACES[worst][0], rank };
  });
  return found.sort((a, b) => a.rank - b.rank);
};
