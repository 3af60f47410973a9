// A board that pans and zooms.
import { button, svgOf, html } from "./dom.js";

const MOST_ZOOM = 8;
const PIXELS_OF_A_DRAG = 6;
/** @type {Map<string, {zoom: number, x: number, y: number}>} Where each board is looked at, in its own units. */
const views = new Map();

/** @type {(board: {name: string, drawing: Shape}) => HTMLElement} */
export function board({ name, drawing }) {
  const svg = /** @type {SVGSVGElement} */ (svgOf(drawing));
  const [left, top, width, height] = String(drawing[1].viewBox).split(" ").map(Number);
  const view = views.get(name) ?? { zoom: 1, x: 0, y: 0 };
  views.set(name, view);

  function show() {
    const across = width / view.zoom;
    const down = height / view.zoom;
    view.x = Math.max(left + across / 2, Math.min(view.x, left + width - across / 2));
    view.y = Math.max(top + down / 2, Math.min(view.y, top + height - down / 2));
    svg.setAttribute("viewBox", `${view.x - across / 2} ${view.y - down / 2} ${across} ${down}`);
    svg.classList.toggle("zoomed", view.zoom > 1);
  }

  /** @param {number} factor */
  function zoom(factor) {
    view.zoom = Math.max(1, Math.min(view.zoom * factor, MOST_ZOOM));
    show();
  }

  /** @type {Map<number, PointerEvent>} */
  const fingers = new Map();
  let dragged = 0;
  svg.addEventListener("pointerdown", (event) => {
    fingers.set(event.pointerId, event);
    dragged = 0;
  });
  svg.addEventListener("pointermove", (event) => {
    const before = fingers.get(event.pointerId);
    if (!before) return;
    const other = [...fingers.values()].find((one) => one !== before);
    const scale = svg.getScreenCTM()?.a ?? 1;
    fingers.set(event.pointerId, event);
    if (other) zoom(Math.hypot(event.x - other.x, event.y - other.y) / (Math.hypot(before.x - other.x, before.y - other.y) || 1));
    else if (view.zoom === 1) return;
    dragged += Math.hypot(event.x - before.x, event.y - before.y);
    view.x -= (event.x - before.x) / scale / fingers.size;
    view.y -= (event.y - before.y) / scale / fingers.size;
    show();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel", "pointerleave"])) {
    svg.addEventListener(type, (event) => fingers.delete(event.pointerId));
  }
  svg.addEventListener("click", (event) => dragged > PIXELS_OF_A_DRAG && event.stopPropagation(), { capture: true });
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 200));
  });
  show();
  svg.style.cssText = `aspect-ratio: ${width} / ${height}; --largest: ${Math.round(height * 1.3)}px`;
  const buttons = [button("+", () => zoom(1.6), { title: "Zoom in" }), button("−", () => zoom(1 / 1.6), { title: "Zoom out" })];
  const zooming = Math.max(width, height) > 500 && html("div", { class: "zoom" }, buttons);
  return html("div", { class: zooming ? "board large" : "board" }, svg, zooming);
}
