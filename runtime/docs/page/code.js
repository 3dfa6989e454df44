// A node's code, as written and as compiled.

const SQL_WORDS = `select from where join left right inner outer full cross on using as with group order by having limit
  union all distinct case when then else end and or not null is in between like over partition cast`.split(/\s+/).join("|");
const SQL_PARTS = new RegExp(String.raw`(--.*|/\*[^]*?\*/|\{#[^]*?#\})|(\{\{[^]*?\}\}|\{%[^]*?%\})|('[^']*')|\b(${SQL_WORDS})\b`, "i");
const SQL_CLASSES = ["", "comment", "jinja", "string", "keyword"];

/** @type {(code: string) => HTMLElement} */
const drawCode = (code) => {
  const parts = code.length > 200_000 ? [code] : code.trim().split(SQL_PARTS);
  return html("pre", { class: "code card", tabindex: 0 }, parts.map((part, place) => {
    const kind = SQL_CLASSES[place % SQL_CLASSES.length];
    return part && kind ? html("span", { class: kind }, part) : part;
  }));
};

/** @type {(entry: Entry) => Child} */
const codeSection = ({ code, compiled_code: compiled }) => {
  if (code && compiled) return section("Code", tabs([["Source", () => drawCode(code)], ["Compiled", () => drawCode(compiled)]]));
  return (code || compiled) && section("Code", drawCode(code || compiled || ""));
};
