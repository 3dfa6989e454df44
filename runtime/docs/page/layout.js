// Places a graph's boxes in columns, each to the right of all that it reads.

const BOX = { leastWidth: 150, height: 44, gapX: 56, gapY: 16, padding: 12 };

const ruler = document.createElement("canvas").getContext("2d");

/** @type {(text: string, size: number) => number} */
const textWidth = (text, size) => {
  if (ruler) ruler.font = `600 ${size}px Inter, system-ui, sans-serif`;
  return ruler?.measureText(text).width ?? text.length * size * 0.6;
};

/**
 * No name is cut, since two may differ anywhere.
 * @type {(box: Box) => number}
 */
const widthOf = ({ name, caption, mark }) =>
  Math.ceil(Math.max(textWidth(name, 13), textWidth(`${caption}  ${mark?.label ?? ""}`, 11))) + 2 * BOX.padding;

/** @type {(boxes: Box[], after: (box: Box) => Box[]) => Box[][]} */
const inColumns = (boxes, after) => {
  const waiting = new Map(boxes.map((box) => [box, box.parents.length]));
  const ranks = new Map(boxes.filter((box) => !box.parents.length).map((box) => [box, 0]));
  for (const [box, rank] of ranks) {
    for (const child of after(box)) {
      waiting.set(child, (waiting.get(child) ?? 0) - 1);
      if (!waiting.get(child)) ranks.set(child, rank + 1);
    }
  }
  /** @type {Box[][]} */
  const columns = [];
  for (const box of boxes) {
    // An input stands just before its first reader, which keeps its edges short.
    const readers = box.parents.length ? [] : after(box).map((child) => ranks.get(child) ?? 1);
    (columns[readers.length ? Math.min(...readers) - 1 : (ranks.get(box) ?? 0)] ??= []).push(box);
  }
  return Array.from(columns, (column) => column ?? []);
};

/** @type {(boxes: Box[]) => Layout} */
const layOut = (boxes) => {
  const children = groupBy(boxes, (box) => box.parents);
  /** @type {((box: Box) => Box[])[]} */
  const [before, after] = [(box) => box.parents, (box) => children.get(box) ?? []];
  const columns = inColumns(boxes, after);

  /** @type {Map<Box, number>} */
  const rows = new Map();
  /** @type {(column: Box[], neighbours: (box: Box) => Box[]) => void} */
  const sortBeside = (column, neighbours) => {
    const wishes = new Map(column.map((box) => {
      const near = neighbours(box).flatMap((other) => rows.get(other) ?? []);
      return [box, near.length ? near.reduce((a, b) => a + b) / near.length : (rows.get(box) ?? 0)];
    }));
    column.sort((a, b) => (wishes.get(a) ?? 0) - (wishes.get(b) ?? 0));
    column.forEach((box, place) => rows.set(box, place - (column.length - 1) / 2));
  };
  // Sweeping both ways untangles most crossings.
  for (const column of columns) sortBeside(column, before);
  for (const column of [...columns].reverse()) sortBeside(column, after);
  for (const column of columns) sortBeside(column, before);

  const [tallest, stepY] = [Math.max(1, ...columns.map((column) => column.length)), BOX.height + BOX.gapY];
  /** @type {Layout["places"]} */
  const places = new Map();
  let x = 0;
  const spans = columns.map((column, rank) => {
    const width = Math.max(BOX.leastWidth, ...column.map(widthOf));
    for (const box of column) places.set(box, { x, y: ((rows.get(box) ?? 0) + (tallest - 1) / 2) * stepY, width, rank });
    x += width + BOX.gapX;
    return /** @type {[number, number]} */ ([x - width - BOX.gapX, x - BOX.gapX]);
  });
  /** @type {Layout["lane"]} */
  const lane = (rank, y) => {
    const count = columns[rank].length;
    const top = ((tallest - count) * stepY - BOX.gapY) / 2;
    const gap = (y - top) / stepY;
    return gap < 0 || gap > count ? y : top + Math.ceil(gap - 0.5) * stepY;
  };
  return { places, spans, lane, width: Math.max(1, x - BOX.gapX), height: tallest * stepY - BOX.gapY };
};
