// The log. It follows the game, unless the reader has scrolled back.
import { byId, fill, html } from "./dom.js";
import { disc } from "./things.js";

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

/** @type {(table: Table, beside?: (line: LogLine) => any, first?: any) => void} */
export function drawLog({ log, seats }, beside = () => null, first = null) {
  const items = log.map((line) => html("li", { class: line.role }, line.role === "move" && disc(seats[line.seat ?? 0]), html("span", {}, line.text), beside(line)));
  fill(list, first, items);
  follow();
}
