// The log. It follows the game, unless the reader has scrolled back.
import { button, byId, html } from "./dom.js";
import { disc } from "./things.js";

const LINES_SEARCHED = 60;
const MOST_LATE_MOVES = 2;
const list = byId("entries");
let follows = true;

function follow() {
  if (follows) list.scrollTop = list.scrollHeight;
}

list.addEventListener("scroll", () => {
  if (list.clientHeight) follows = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
});
addEventListener("tabshown", follow);
new ResizeObserver(follow).observe(list);

/** @param {boolean} [isOpen] On a narrow screen, the log is a drawer. */
export function openLog(isOpen = true) {
  document.body.classList.toggle("log-open", isOpen);
  logButton.textContent = isOpen ? "Back to the table" : "Log";
}

export const logButton = button("Log", () => openLog(!document.body.classList.contains("log-open")), { id: "log-button" });

/** @type {(table: Table) => any} Where the log is out of sight: the others' moves since the viewer's own. */
export function lately({ log, seats, viewer }) {
  const moves = log.slice(-LINES_SEARCHED).filter((line) => line.role === "move");
  const others = moves.slice(moves.findLastIndex((line) => line.seat === viewer) + 1).slice(-MOST_LATE_MOVES);
  const lines = others.map((line) => html("span", {}, disc(seats[line.seat ?? 0]), line.text));
  return lines.length > 0 && html("div", { class: "lately", onclick: () => openLog() }, lines);
}

/** @type {Map<string, HTMLElement>} The lines on the page. Only new ones are made, since a long log is slow to lay out. */
let shown = new Map();

/** @type {(table: Table, beside?: (line: LogLine) => any, first?: any) => void} */
export function drawLog({ log, seats }, beside = () => null, first = null) {
  const before = shown;
  shown = new Map();
  log.forEach((line, at) => {
    const mover = line.role === "move" && seats[line.seat ?? 0];
    const key = JSON.stringify([line.number ?? at, line, mover && [mover.label, mover.colour]]);
    shown.set(key, before.get(key) ?? html("li", { class: line.role }, mover && disc(mover), html("span", {}, line.text), beside(line)));
  });
  const items = new Set([first, ...shown.values()].filter(Boolean));
  for (const item of Array.from(list.children)) if (!items.has(item)) item.remove();
  let next = list.firstElementChild;
  for (const item of items) {
    if (item === next) next = item.nextElementSibling;
    else list.insertBefore(item, next);
  }
  follow();
}
