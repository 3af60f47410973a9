// What the workbench adds to the table: handing the screen over, "why?", and "why not?".
import { placeOf, showLines } from "./editor.js";
import { act } from "./server.js";
import { button, byId, fill, html, link } from "./table/dom.js";
import { drawLog } from "./table/log.js";
import { drawTable } from "./table/table.js";
import { disc } from "./table/things.js";

const MILLISECONDS_OF_A_DOUBLE_CLICK = 600;
let handedOverAt = -Infinity, wasHandingOver = false;

/** @type {(reason: Reason, before?: any, after?: any) => HTMLElement} */
function tree(reason, before, after) {
  return html("li", {}, before, reason.text, " ", after, reason.parts.length > 0 && html("ul", {}, reason.parts.map((part) => tree(part))));
}

/** @param {Where} where */
const lineLink = (where) => link(`line ${where.line}`, () => showLines([where]));

/** @param {Sitting} table */
function status(table) {
  const mover = table.seats[table.player ?? -1];
  if (table.because) return [html("b", {}, "The table as it was then."), button("Back to the game", () => act("because"), { class: "primary" })];
  if (table.hand_over) {
    return [disc(mover), `Pass the screen to ${mover.label}.`, button(`I am ${mover.label}`, () => act("take_over"), { class: "choice", id: "take-over" })];
  }
  if (table.verdict || table.mistakes.length) return null;
  const waiting = table.moves_ahead ? "You are looking at an earlier move." : table.paused ? "The bots are paused." : "";
  return [mover && disc(mover), waiting || (!mover ? "The others are choosing…" : mover.player === "human" ? "…" : `${mover.label} is thinking…`)];
}

/** @param {Sitting} table */
function afterPrompt(table) {
  const mistakes = table.mistakes.map((one) => link(`${placeOf(one)}: ${one.message}`, () => showLines([one]), { class: "link problem" }));
  if (!table.moves.length) return mistakes;
  if (!table.why) return [link("Why not more?", () => act("why"), { id: "why-not" }), mistakes];
  const items = table.why.map((reason) => tree(reason, html("b", {}, `${reason.move}: `), lineLink(reason)));
  return [html("ul", { id: "reasons" }, items.length ? items : html("li", {}, "No condition that you can see holds an option back.")), mistakes];
}

/** @param {Sitting["because"]} because */
function drawBecause(because) {
  const reasons = because?.reasons.map((reason) => tree(reason, null, lineLink(reason)));
  const actions = because && html("div", { class: "bar" }, link("Show the rules that ran", () => showLines(because.lines)), link("close", () => act("because")));
  fill(byId("because"), because && [html("b", {}, because.text), html("ul", {}, reasons?.length ? reasons : html("li", {}, "No value that you can see decided this.")), actions]);
}

/** @param {Sitting} table */
export function drawSitting(table) {
  if (table.hand_over !== wasHandingOver) handedOverAt = performance.now();
  wasHandingOver = table.hand_over;
  const then = table.because?.then;
  const past = then && { ...then, seats: then.seats.map((seat) => ({ ...seat, standing: "" })), moves: [], options: {}, verdict: "" };
  const shown = past ? { ...table, ...past } : { ...table, because: null };
  drawTable(shown, { move: (move, asked) => act("move", { move, after: asked.moves_made }), status, afterPrompt });
  const hidden = table.log[0]?.number ?? 0;
  const earlier = hidden > 0 && html("li", {}, link(`Show ${hidden} earlier lines`, () => act("whole_log")));
  drawLog(table, (line) => Boolean(line.lines?.length) && link("why?", () => act("because", { line: line.number })), earlier);
  drawBecause(table.because);
  const notes = table.notes.map((note) => html("li", {}, link(`${note.name}: ${note.text}`, () => act("go_to", { step: note.step }))));
  fill(byId("notes"), notes);
}

// The second half of a double click must not land on the next person's screen.
/** @param {MouseEvent} event */
function guard(event) {
  const isNearAHandOver = wasHandingOver || performance.now() - handedOverAt < 3 * MILLISECONDS_OF_A_DOUBLE_CLICK;
  const isHasty = performance.now() - handedOverAt < MILLISECONDS_OF_A_DOUBLE_CLICK;
  if (isHasty || (isNearAHandOver && event.detail > 1)) event.stopPropagation();
}
byId("table").addEventListener("click", guard, { capture: true });
