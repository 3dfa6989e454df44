// Builds elements. A string always becomes text; only `prose` takes markup, which rabbet has made safe.

/** @type {<T extends Element>(element: T, attributes: Attributes, children: (Child | Child[])[]) => T} */
const fill = (element, attributes, children) => {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) if (child) element.append(child);
  return element;
};

/** @type {(tag: string, attributes?: Attributes, ...children: (Child | Child[])[]) => HTMLElement} */
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: (Child | Child[])[]) => SVGElement} */
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(safeHtml: string) => HTMLElement} */
const prose = (safeHtml) => Object.assign(html("div", { class: "prose" }), { innerHTML: safeHtml });

/** @type {(label: string, action: () => void, attributes?: Attributes) => HTMLElement} */
const button = (label, action, attributes = {}) => Object.assign(html("button", attributes, label), { onclick: action });

/**
 * An address can lead to it, as dbt's `#columns` and `#referenced_by` do.
 * @type {(title: string, ...children: (Child | Child[])[]) => HTMLElement}
 */
const section = (title, ...children) => html("section", {}, html("h2", {}, title), ...children);

/** @type {(...children: (Child | Child[])[]) => HTMLElement} */
const aside = (...children) => html("p", { class: "aside" }, ...children);

/** @type {(title: string, ...children: (Child | Child[])[]) => HTMLElement} */
const notice = (title, ...children) => html("article", {}, html("h1", {}, title), aside(...children));

/** @type {(headings: string[], rows: (Child | Child[])[][]) => HTMLElement} */
const table = (headings, rows) => {
  const head = html("tr", {}, headings.map((heading) => html("th", {}, heading)));
  const body = rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))));
  return html("div", { class: "card" }, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));
};

/** @type {(figures: [string, string][]) => HTMLElement} */
const tiles = (figures) =>
  html("div", { class: "tiles" }, figures.map(([figure, label]) => html("div", { class: "card" }, html("b", {}, figure), label)));

/**
 * Adds the first of a long list's rows, and more as its end scrolls into view.
 * @type {<T>(parent: HTMLElement, items: T[], row: (item: T) => HTMLElement) => HTMLElement}
 */
const appendLazily = (parent, items, row) => {
  let shown = 0;
  const watcher = new IntersectionObserver((seen) => seen.some((it) => it.isIntersecting) && showMore());
  const showMore = () => {
    const rows = items.slice(shown, (shown += 200)).map(row);
    parent.append(...rows);
    watcher.disconnect();
    if (shown < items.length) watcher.observe(rows[rows.length - 1]);
  };
  showMore();
  return parent;
};

/** @type {(seconds: number) => string} */
const duration = (seconds) => {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  const whole = Math.round(seconds);
  return whole < 60 ? `${Number(seconds.toFixed(1))} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
};

/** @type {(time: string) => string} */
const localTime = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** @type {(choices: [string, () => HTMLElement][]) => HTMLElement} */
const tabs = (choices) => {
  const panel = html("div");
  /** @type {HTMLElement[]} */
  const buttons = choices.map(([label, draw], chosen) => button(label, () => {
    buttons.forEach((other, place) => other.setAttribute("aria-pressed", String(place === chosen)));
    panel.replaceChildren(draw());
    memory().tab = chosen;
  }));
  (buttons[memory().tab ?? 0] ?? buttons[0]).click();
  return html("div", {}, html("div", { class: "tabs" }, buttons), panel);
};
