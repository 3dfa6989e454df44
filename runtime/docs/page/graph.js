// Draws boxes and the edges between them.

/** @type {(box: Box, at: Place, isFocus: boolean) => SVGElement} */
const drawBox = ({ id, name, caption, kind, href, mark, isDashed }, at, isFocus) => {
  const classes = ["node", isFocus && "focus", isDashed && "dashed"].filter(Boolean).join(" ");
  const attributes = { class: classes, "data-kind": kind, "data-id": id, transform: `translate(${at.x} ${at.y})` };
  return svg(href ? "a" : "g", { ...attributes, ...(href && { href }), ...(mark && { "data-mark": mark.outcome }) },
    svg("title", {}, [name, caption, mark?.label].filter(Boolean).join(", ")),
    svg("rect", { width: at.width, height: BOX.height, rx: 8 }),
    svg("text", { x: BOX.padding, y: 19 }, name),
    svg("text", { x: BOX.padding, y: 35, class: "kind" }, caption),
    mark && svg("text", { x: at.width - BOX.padding, y: 35, class: "outcome", "data-outcome": mark.outcome }, mark.label));
};

/**
 * All in one path, since thousands of elements would make dragging slow.
 * @type {(edges: [Box, Box][], layout: Layout) => string}
 */
const edgePath = (edges, { places, spans, lane }) =>
  edges.map(([parent, child]) => {
    const [from, to] = [places.get(parent), places.get(child)];
    if (!from || !to) return "";
    let y = from.y + BOX.height / 2;
    let path = `M${from.x + from.width} ${y}`;
    for (let rank = from.rank + 1; rank <= to.rank; rank++) {
      const [start, end] = [spans[rank - 1][1], spans[rank][0]];
      const [middle, next] = [(start + end) / 2, rank === to.rank ? to.y + BOX.height / 2 : lane(rank, y)];
      path += `H${start}C${middle} ${y} ${middle} ${next} ${end} ${next}`;
      y = next;
    }
    return path;
  }).join("");

/** @type {(boxes: Box[], focusId: string | undefined, fillsPage: boolean) => HTMLElement} */
const drawGraph = (boxes, focusId, fillsPage) => {
  const [layout, focus] = [layOut(boxes), boxes.find((box) => box.id === focusId)];
  const edges = boxes.flatMap((child) => child.parents.map((parent) => /** @type {[Box, Box]} */ ([parent, child])));
  const byStyle = groupBy(edges, (edge) => [edge.some((box) => box.isDashed) ? "edges dashed" : "edges"]);
  const paths = [...byStyle].map(([style, some]) => svg("path", { class: style, d: edgePath(some, layout) }));
  const lit = svg("path", { class: "edges lit" });
  /** @type {(id: string | null | undefined) => void} */
  const light = (id) => {
    const own = (byStyle.get("edges") ?? []).filter((edge) => edge.some((box) => box.id === (id ?? focusId)));
    lit.setAttribute("d", edgePath(own, layout));
  };
  light(focusId);

  const nodes = new Map([...layout.places].map(([box, at]) => [drawBox(box, at, box === focus), at]));
  const element = svg("g", {}, paths, lit, [...nodes.keys()]);
  const label = "Lineage. The arrows move it, plus and minus zoom, and 0 fits it.";
  const frame = html("div", { class: "graph far", tabindex: 0, role: "group", "aria-label": label }, svg("svg", {}, element));
  if (!fillsPage) frame.style.height = `${clamped(layout.height + 2 * MARGIN, 120, 440)}px`;
  for (const name of ["pointerover", "focusin"]) {
    frame.addEventListener(name, ({ target }) => light(target instanceof Element ? target.closest(".node")?.getAttribute("data-id") : null));
  }
  const controls = steer(frame, { element, layout, nodes, focus: focus && layout.places.get(focus) }, fillsPage);
  return html("figure", { class: "card" }, controls, frame);
};
