// dbt's selectors, as far as the page knows what they ask about.

/** @type {(pattern: string) => (text: string | undefined) => boolean} */
const wildcard = (pattern) => {
  const source = pattern.replace(/\[!?[^\]]+\]|\*+|[^]/g, (part) => {
    if (part.startsWith("*")) return ".*";
    if (part.length > 1) return part.replaceAll("\\", "\\\\").replace(/^\[!/, "[^");
    return part === "?" ? "." : part.replace(/\W/, "\\$&");
  });
  const whole = new RegExp(`^${source}$`);
  return (text) => text !== undefined && whole.test(text);
};

/** @type {(value: string) => (entry: Entry) => boolean} */
const byQualifiedName = (value) => {
  const [matches, isWild] = [wildcard(value), /[*?[]/.test(value)];
  /** @type {(parts: string[]) => boolean} */
  const startsWithValue = (parts) => (isWild ? matches(parts.join(".")) : `${parts.join(".")}.`.startsWith(`${value}.`));
  return ({ kind, fqn, name }) => {
    const names = [name, name.replace(/\.v/, "_v"), name.replace(/\.v[^.]*$/, "")];
    return kind !== "source" && (names.some(matches) || startsWithValue(fqn) || startsWithValue(fqn.slice(1)));
  };
};

/** @type {(kind: string) => (value: string) => (entry: Entry) => boolean} */
const byKindAndName = (kind) => (value) => {
  const matches = wildcard(value.includes(".") ? value : `*.${value}`);
  return (entry) => entry.kind === kind && matches(`${entry.package}.${entry.name}`);
};

/** @type {(key: string) => (value: string) => (entry: Entry) => boolean} */
const byConfig = (key) => (value) => (entry) => (key === "tags" ? entry.tags : (entry.config[key] ?? [])).includes(value);

/** @type {Map<string, (value: string) => (entry: Entry) => boolean>} */
const METHODS = new Map([
  ["fqn", byQualifiedName],
  ["tag", (value) => (entry) => entry.tags.some(wildcard(value))],
  ["package", (value) => (entry) => wildcard(value === "this" ? content.project : value)(entry.package)],
  ["resource_type", (value) => (entry) => entry.kind === value],
  ["group", (value) => (entry) => wildcard(value)(entry.config.group?.[0])],
  ["access", byConfig("access")],
  ["result", (value) => (entry) => stepById.get(entry.id)?.status === value],
  ["exposure", byKindAndName("exposure")],
  ["metric", byKindAndName("metric")],
  ["semantic_model", byKindAndName("semantic_model")],
  ["saved_query", byKindAndName("saved_query")],
  ["source", (value) => {
    const matches = wildcard([`*.${value}.*`, `*.${value}`][value.split(".").length - 1] ?? value);
    return (entry) => entry.kind === "source" && matches(`${entry.package}.${entry.name}`);
  }],
  ["file", (value) => (entry) => {
    const name = entry.path.split(/[\\/]/).pop();
    return [name, name?.replace(/\.[^.]*$/, "")].some(wildcard(value));
  }],
  ["path", (value) => {
    const wanted = value.split(/[\\/]/).filter((part) => part && part !== ".").map(wildcard);
    return (entry) => entry.package === content.project && wanted.every((matches, place) => matches(entry.path.split(/[\\/]/)[place]));
  }],
]);

/** @type {(name: string | undefined, value: string) => (entry: Entry) => boolean} */
const matcherFor = (name, value) => {
  const implied = /[\\/]/.test(value) ? "path" : /\.(sql|py|csv)$/i.test(value) ? "file" : "fqn";
  const key = name?.match(/^config\.(.*)/)?.[1];
  const isKnown = key && (key === "tags" || key.startsWith("meta.") || content.selectable_configs.includes(key));
  const method = isKnown ? byConfig(key) : METHODS.get(name ?? implied);
  if (!method) throw new Error(`This page cannot select by ${name}. On the command line, rabbet ls may.`);
  return method(value);
};

/** @type {(criterion: string) => Set<Entry>} */
const meeting = (criterion) => {
  const [, at, up, method, value, down] = criterion.match(/^(@)?(\d*\+)?(?:([\w.]+):)?(.*?)(\+\d*)?$/) ?? [];
  if (!value || (at && (up || down))) throw new Error(`${criterion} is no selector.`);
  const named = graphEntries.filter(matcherFor(method, value));
  if (at) return new Set(reach(reach(named, childrenOf), parentsOf));
  /** @type {(operator: string | undefined) => number} */
  const steps = (operator) => (operator ? Number(operator.replace("+", "") || Infinity) : 0);
  return new Set([...reach(named, parentsOf, steps(up)), ...reach(named, childrenOf, steps(down))]);
};

/**
 * Spaces join, and commas intersect. It throws an error that says what it cannot read.
 * @type {(selector: string) => Set<Entry>}
 */
const selected = (selector) => new Set(selector.split(/\s+/).filter(Boolean).flatMap((word) => {
  const [first, ...others] = word.split(",").map(meeting);
  return [...first].filter((entry) => others.every((other) => other.has(entry)));
}));

/** @type {(entry: Entry) => string} */
const selectorOf = (entry) =>
  ["source", "exposure", "metric", "semantic_model", "saved_query"].includes(entry.kind) ? `${entry.kind}:${entry.name}` : entry.name;
