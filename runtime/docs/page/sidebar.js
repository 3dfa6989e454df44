// The list of resources by folder, and the search that replaces it.

/** @type {(entry: Entry) => string} */
const folderOf = (entry) => {
  const folders = entry.kind === "source" ? [] : entry.path.split(/[\\/]/).slice(1, -1);
  return (entry.package === content.project ? folders : [entry.package, ...folders]).join("/");
};

/**
 * Its rows are made when it is first opened.
 * @type {(label: string, count: number, isOpen: boolean, addRows: (parent: HTMLElement) => void) => HTMLElement}
 */
const fold = (label, count, isOpen, addRows) => {
  const details = html("details", isOpen ? { open: "" } : {}, html("summary", {}, label, html("small", {}, count.toLocaleString())));
  if (isOpen) addRows(details);
  else details.addEventListener("toggle", () => addRows(details), { once: true });
  return details;
};

const tree = [...groupBy(sortedEntries, (entry) => [entry.kind])].map(([kind, entries]) => {
  const isShort = entries.length <= 40 && KIND_ORDER.includes(kind);
  return fold(plural(kind), entries.length, isShort || kind === "model", (parent) => {
    const folders = groupBy(entries, (entry) => [folderOf(entry)]);
    for (const [folder, inside] of [...folders].sort(([a], [b]) => collator.compare(a, b))) {
      if (folder) parent.append(fold(folder, inside.length, isShort, (rows) => appendLazily(rows, inside, linkTo)));
    }
    appendLazily(parent, folders.get("") ?? [], linkTo);
  });
});

/** In a narrow window the sidebar covers the page. */
const narrow = matchMedia("(max-width: 760px)");

/** @type {(isOpen: boolean) => void} */
const showSidebar = (isOpen) => {
  byId("sidebar").hidden = !isOpen;
  byId("menu").ariaExpanded = String(isOpen);
  byId("main").inert = isOpen && narrow.matches;
};

const startSidebar = () => {
  const [input, list] = [/** @type {HTMLInputElement} */ (byId("search")), byId("entries")];
  const refresh = () => {
    const query = input.value.trim().toLowerCase();
    if (!query) return list.replaceChildren(...tree);
    const found = search(query);
    const heading = html("p", { class: "aside", role: "status" }, `${found.length.toLocaleString()} found`);
    list.replaceChildren(appendLazily(html("div", {}, heading), found, ({ entry, place }) => fill(linkTo(entry), {}, [html("small", {}, place)])));
  };
  input.oninput = refresh;
  byId("sidebar").onkeydown = (event) => {
    const stops = [input, ...[...list.querySelectorAll("a, summary")].filter((stop) => stop.checkVisibility())];
    const [place, step] = [stops.findIndex((stop) => stop === event.target), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (event.key === "Enter" && place === 0 && input.value.trim()) list.querySelector("a")?.click();
    if (event.key === "Escape" && narrow.matches) byId("menu").click();
    if (!step || place < 0) return;
    event.preventDefault();
    /** @type {HTMLElement | undefined} */ (stops[place + step])?.focus();
  };
  // A link to the page that is already shown changes no address.
  byId("sidebar").onclick = ({ target }) => target instanceof Element && target.closest("a") && enterContent();
  byId("menu").onclick = () => {
    showSidebar(Boolean(byId("sidebar").hidden));
    byId("menu").focus();
  };
  byId("skip").onclick = enterContent;
  document.onkeydown = (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    showSidebar(true);
    input.focus();
    input.select();
  };
  narrow.onchange = () => showSidebar(!narrow.matches);
  showSidebar(!narrow.matches);
  refresh();
};

const enterContent = () => {
  if (narrow.matches) showSidebar(false);
  byId("main").focus({ preventScroll: true });
};
