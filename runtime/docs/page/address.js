// Reads and writes the page's address, in dbt's form: `#!/VIEW/NAME?g_i=SELECTOR#ANCHOR`.

/** @type {(text: string) => string} */
const decoded = (text) => {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
};

/** @type {() => Address} */
const currentAddress = () => {
  const [, path = "/overview", query = "", anchor = ""] = location.hash.match(/^#(?:!([^?#]*)(?:\?([^#]*))?#?)?(.*)/) ?? [];
  const [, view, ...names] = path.split("/").map(decoded);
  // A plus is a selector's, and no space.
  const pairs = query.split("&").map((pair) => /** @type {[string, string]} */ (pair.split(/=(.*)/, 2).map(decoded)));
  return { view: view || "overview", names, query: new Map(pairs), anchor: decoded(anchor) };
};

/** @type {(...parts: string[]) => string} */
const address = (...parts) => `#!/${parts.map(encodeURIComponent).join("/")}`;

/** @type {(select: string, exclude: string) => string} */
const lineageAddress = (select, exclude) =>
  `#!/lineage?g_v=1&g_i=${encodeURIComponent(select)}${exclude && `&g_e=${encodeURIComponent(exclude)}`}`;

/** @type {Map<string, Memory>} */
const memories = new Map();

/**
 * Each entry of the browser's history has its own.
 * @type {() => Memory}
 */
const memory = () => {
  if (!history.state) history.replaceState(`${Date.now()} ${memories.size}`, "");
  const kept = memories.get(history.state) ?? {};
  memories.set(history.state, kept);
  return kept;
};

/** @type {(text: string) => string} */
const slug = (text) => text.trim().toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-");

/**
 * Goes to the heading of that name, in a description or of a section.
 * @type {(anchor: string) => void}
 */
const goToHeading = (anchor) => {
  const headings = /** @type {HTMLElement[]} */ ([...byId("main").querySelectorAll("h1, h2, h3, h4, h5, h6")]);
  const heading = headings.find((it) => slug(it.firstChild?.textContent ?? "") === slug(anchor));
  heading?.setAttribute("tabindex", "-1");
  heading?.scrollIntoView();
  heading?.focus();
};
