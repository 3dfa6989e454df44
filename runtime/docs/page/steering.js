// Lets the reader move about in a graph, by pointer, wheel and keyboard.

/** Below this scale, names are too small to read and are not drawn. */
const LEGIBLE_SCALE = 0.35;
/** A graph starts no smaller than this, even if it then does not fit. */
const COMFORTABLE_SCALE = 0.7;
const MARGIN = 20;
const KEY_STEP = 80;

/** @type {(value: number, least: number, most: number) => number} */
const clamped = (value, least, most) => Math.max(least, Math.min(most, value));

/**
 * Moves `scene` inside `frame`, and returns the buttons that do the same.
 * @type {(frame: HTMLElement, scene: Scene, takesWheel: boolean) => HTMLElement}
 */
const steer = (frame, { element, layout, nodes, focus }, takesWheel) => {
  const kept = memory();
  /** The point of the graph that is in the middle of the frame. */
  const view = { x: 0, y: 0, scale: 1 };
  /** @type {() => Point} */
  const halfFrame = () => ({ x: frame.clientWidth / 2 / view.scale, y: frame.clientHeight / 2 / view.scale });
  const show = () => {
    const half = halfFrame();
    const [left, top] = [view.x - half.x, view.y - half.y];
    // The browser would lay out every name again at each step of a zoom.
    for (const [node, { x, y, width }] of nodes) {
      node.classList.toggle("away", x > view.x + half.x || y > view.y + half.y || x + width < left || y + BOX.height < top);
    }
    element.setAttribute("transform", `scale(${view.scale}) translate(${-left} ${-top})`);
    frame.classList.toggle("far", view.scale < LEGIBLE_SCALE);
  };
  /** @type {(change: Partial<View>) => void} */
  const move = (change) => {
    kept.view = { ...Object.assign(view, change) };
    show();
  };
  const fittingScale = () =>
    clamped(Math.min((frame.clientWidth - 2 * MARGIN) / layout.width, (frame.clientHeight - 2 * MARGIN) / layout.height), 0.005, 1);
  const fit = () => move({ x: layout.width / 2, y: layout.height / 2, scale: fittingScale() });
  /** Near the focus, but with no more of the frame empty than must be. */
  const open = () => {
    view.scale = Math.max(fittingScale(), COMFORTABLE_SCALE);
    /** @type {(wish: number, half: number, size: number) => number} */
    const within = (wish, half, size) => (2 * half >= size ? size / 2 : clamped(wish, half - MARGIN, size - half + MARGIN));
    view.x = within(focus ? focus.x + focus.width / 2 : 0, halfFrame().x, layout.width);
    view.y = within(focus ? focus.y + BOX.height / 2 : layout.height / 2, halfFrame().y, layout.height);
  };
  /** @type {(right: number, down: number) => void} */
  const pan = (right, down) => move({ x: view.x + right / view.scale, y: view.y + down / view.scale });
  /** @type {(factor: number, right?: number, down?: number) => void} */
  const zoom = (factor, right = 0, down = 0) => {
    const scale = clamped(view.scale * factor, 0.005, 2);
    const shift = 1 / view.scale - 1 / scale;
    move({ x: view.x + right * shift, y: view.y + down * shift, scale });
  };

  frame.addEventListener("wheel", (event) => {
    if (!takesWheel && !event.ctrlKey) return;
    event.preventDefault();
    const { left, top, width, height } = frame.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 300), event.clientX - left - width / 2, event.clientY - top - height / 2);
  }, { passive: false });
  let dragged = 0;
  frame.onpointerdown = () => (dragged = 0);
  frame.ondragstart = () => false;
  frame.onpointermove = (event) => {
    if (event.buttons !== 1) return;
    // Captured only once it is a drag, so that a click still reaches its link.
    if ((dragged += Math.hypot(event.movementX, event.movementY)) > 4) frame.setPointerCapture(event.pointerId);
    pan(-event.movementX, -event.movementY);
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => pan(-KEY_STEP, 0),
    ArrowRight: () => pan(KEY_STEP, 0),
    ArrowUp: () => pan(0, -KEY_STEP),
    ArrowDown: () => pan(0, KEY_STEP),
    "+": () => zoom(1.5),
    "-": () => zoom(1 / 1.5),
    0: fit,
  };
  frame.onkeydown = (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
  frame.addEventListener("focusin", ({ target }) => {
    const place = target instanceof Element && target.matches(":focus-visible") && nodes.get(target);
    if (!place) return;
    view.scale = Math.max(view.scale, COMFORTABLE_SCALE);
    const half = halfFrame();
    const x = Math.min(place.x + half.x - MARGIN, Math.max(view.x, place.x + place.width - half.x + MARGIN));
    move({ x, y: clamped(view.y, place.y + BOX.height - half.y + MARGIN, place.y + half.y - MARGIN) });
  });
  new ResizeObserver(() => {
    if (kept.view) Object.assign(view, kept.view);
    else open();
    show();
  }).observe(frame);
  return html("div", { class: "controls" },
    button("+", keys["+"], { "aria-label": "Zoom in" }),
    button("−", keys["-"], { "aria-label": "Zoom out" }),
    button("Fit", fit));
};
