// The overview, and the choice of a view by the page's address.

/** A larger graph would be unreadable at the overview's size. */
const OVERVIEW_GRAPH_LIMIT = 60;
const SLOWEST_SHOWN = 8;

/** @type {() => Child} */
const troubleSection = () => {
  const steps = (content.last_run?.steps ?? []).filter((step) => ["failed", "warned"].includes(outcomeOf(step)));
  const ran = steps.sort((a, b) => Number(outcomeOf(b) === "failed") - Number(outcomeOf(a) === "failed"));
  const rows = ran.map(({ id }) => [stepName(id), entriesOf(entryById.get(id)?.test?.subjects ?? []).map(linkTo), outcomeBadge(id)]);
  const uncompiled = shownEntries.filter((entry) => entry.compile_error && !ran.some((step) => step.id === entry.id));
  rows.push(...uncompiled.map((entry) => [linkTo(entry), [], badge({ outcome: "failed", label: "does not compile" })]));
  return rows.length > 0 && section("Needs attention", table(["Name", "A test of", "Status"], rows));
};

/** @type {() => HTMLElement} */
const overview = () => {
  const kinds = groupBy(sortedEntries, (entry) => [entry.test ? "test" : entry.kind]);
  const models = kinds.get("model") ?? [];
  /** @type {[string, string][]} */
  const figures = [...KIND_ORDER, "test"].flatMap((kind) => {
    const count = kinds.get(kind)?.length;
    return count ? [[count.toLocaleString(), count === 1 ? kind : plural(kind)]] : [];
  });
  if (models.length) {
    const described = models.filter((model) => model.description_html).length;
    figures.push([`${Math.floor((100 * described) / models.length)}%`, "described"]);
  }
  const run = content.last_run;
  const built = run?.steps.filter((step) => step.status !== "skipped" && entryById.get(step.id)?.test === null) ?? [];
  const slowest = built.sort((a, b) => b.seconds - a.seconds).slice(0, SLOWEST_SHOWN);
  const isDrawn = graphEntries.length > 0 && graphEntries.length <= OVERVIEW_GRAPH_LIMIT;
  return html("article", {},
    html("h1", {}, content.project),
    aside(`${content.adapter} · generated ${localTime(content.generated_at)}`),
    tiles(figures),
    prose(content.overview_html),
    troubleSection(),
    isDrawn && section("Lineage", drawGraph(boxesOf(graphEntries), undefined, false)),
    run && slowest.length > 0 && html("section", {},
      html("h2", {}, "Slowest in the last run", html("a", { href: "#!/run" }, runSummary(run))),
      savings(run),
      drawTimeline(slowest, run.steps)));
};

/** @type {(address: Address) => HTMLElement | undefined} */
const chooseView = ({ view, names: [id, column], query }) => {
  const entry = entryById.get(id)?.is_hidden ? undefined : entryById.get(id);
  if (view === "lineage" && id && !entry) return undefined;
  if (view === "lineage" || query.get("g_v") === "1") return lineageView(entry?.test ? undefined : entry, query);
  if (view === "run") return runView();
  if (view === "overview") return overview();
  if (view === "source_list") return sourceListView(id);
  if (view !== "column") return entry && resourceView(entry);
  const traced = entry && column ? tracedColumns.get(columnKey(id, column)) : undefined;
  return traced && columnView(traced);
};

/** @type {(scroll: number) => void} */
const scrollBackTo = (scroll) => {
  const [main, height] = [byId("main"), byId("main").scrollHeight];
  main.scrollTo(0, scroll);
  // A long list grows only as its end comes into view.
  if (main.scrollTop < scroll - 1) setTimeout(() => main.scrollHeight > height && scrollBackTo(scroll), 100);
};

const showAddress = () => {
  const [shown, kept, main] = [currentAddress(), memory(), byId("main")];
  const page = chooseView(shown) ?? notice("Not found", `This project has nothing named ${shown.names.join(".") || shown.view}.`);
  main.replaceChildren(page);
  scrollBackTo(kept.scroll ?? 0);
  main.onscroll = () => (kept.scroll = main.scrollTop);
  document.title = [...new Set([page.querySelector("h1")?.textContent, content.project])].join(" · ");
  for (const link of document.querySelectorAll("aside nav a")) {
    link.ariaCurrent = link.getAttribute("href") === address(shown.view, ...shown.names) ? "page" : null;
  }
  if (shown.anchor && kept.scroll === undefined) goToHeading(shown.anchor);
};

byId("project").textContent = content.project;
startSidebar();
showAddress();
addEventListener("hashchange", () => {
  const input = document.activeElement?.closest("form") && document.activeElement.id;
  enterContent();
  showAddress();
  if (input) byId(input)?.focus();
});
// A description's link to one of its own headings stays on the page.
byId("main").onclick = (event) => {
  const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!href || !/^#(?!!)/.test(href)) return;
  event.preventDefault();
  goToHeading(decoded(href.slice(1)));
};
