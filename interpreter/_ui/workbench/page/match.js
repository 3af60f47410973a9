// What the workbench adds to the table: handing the screen over, "why?", and "why not?".
import { showCard } from "./cards.js";
import { lineLabel, showLines } from "./files.js";
import { enqueue } from "./table/server.js";
import { button, byId, fill, html, link } from "./table/dom.js";
import { drawLog } from "./table/log.js";
import { drawTable } from "./table/table.js";
import { disc } from "./table/things.js";

const MILLISECONDS_OF_A_DOUBLE_CLICK = 600;
let handedOverAt = -Infinity;
let wasHandingOver = false;

/** @type {(reason: Reason, before?: any, after?: any) => HTMLElement} */
function tree(reason, before, after) {
  return html("li", {}, before, reason.text, " ", after, reason.parts.length > 0 && html("ul", {}, reason.parts.map((part) => tree(part))));
}

/** @param {SourceLine} where */
const lineLink = (where) => link(`line ${where.line}`, () => showLines([where]));

/** @param {WorkbenchTable} table */
function status(table) {
  const mover = table.seats[table.player ?? -1];
  if (table.why) return [html("b", {}, "The table as it was then."), button("Back to the game", () => enqueue("why"), { class: "primary" })];
  if (table.hand_over) {
    return [disc(mover), `Pass the screen to ${mover.label}.`, button(`I am ${mover.label}`, () => enqueue("take_over"), { class: "choice", id: "take-over" })];
  }
  if (table.verdict || table.mistakes.length) return null;
  const marker = mover && disc(mover);
  if (table.moves_ahead) return [marker, "You are looking at an earlier move."];
  if (table.paused) return [marker, "The bots are paused."];
  if (!mover) return "The others are choosing…";
  return [marker, mover.player === "human" ? "…" : `${mover.label} is thinking…`];
}

/** @param {WorkbenchTable} table */
function afterPrompt(table) {
  const mistakes = table.mistakes.map((one) => link(`${lineLabel(one)}: ${one.message}`, () => showLines([one]), { class: "link problem" }));
  if (!table.moves.length) return mistakes;
  if (!table.why_not) return [link("Why not more?", () => enqueue("why_not"), { id: "why-not" }), mistakes];
  const items = table.why_not.map((reason) => tree(reason, html("b", {}, `${reason.move}: `), lineLink(reason)));
  return [html("ul", { id: "reasons" }, items.length ? items : html("li", {}, "No condition that you can see holds an option back.")), mistakes];
}

/** @type {(kind: string, name: string) => HTMLElement} */
const aboutCard = (kind, name) => button("Edit this card", () => showCard(kind, name));

/** @type {(move: string, asked: Table) => unknown} */
const move = (words, asked) => enqueue("move", { move: words, after: asked.moves_made });
const hooks = { move, status, afterPrompt, aboutCard };

/** @param {number | undefined} line */
function askWhy(line) {
  fill(byId("why"), "Working it out…").scrollIntoView({ block: "nearest" });
  enqueue("why", { line });
}

/** @param {WorkbenchTable["why"]} why */
function drawExplanation(why) {
  const reasons = why?.reasons.map((reason) => tree(reason, null, lineLink(reason)));
  const actions = why && html("div", { class: "bar" }, link("Show the rules that ran", () => showLines(why.lines)), link("close", () => enqueue("why")));
  fill(byId("why"), why && [html("b", {}, why.text), html("ul", {}, reasons?.length ? reasons : html("li", {}, "No value that you can see decided this.")), actions]);
}

/** @param {WorkbenchTable} table */
export function drawMatch(table) {
  if (table.hand_over !== wasHandingOver) handedOverAt = performance.now();
  wasHandingOver = table.hand_over;
  const then = table.why?.then;
  const past = then && { ...then, seats: then.seats.map((seat) => ({ ...seat, status: "" })), moves: [], options: {}, verdict: "" };
  const shown = past ? { ...table, ...past } : { ...table, why: null };
  drawTable(shown, hooks);
  const hidden = table.log[0]?.number ?? 0;
  const earlier = hidden > 0 && html("li", {}, link(`Show ${hidden} earlier lines`, () => enqueue("show_whole_log")));
  drawLog(table, (line) => Boolean(line.lines?.length) && link("why?", () => askWhy(line.number)), earlier);
  drawExplanation(table.why);
  const notes = table.notes.map((note) => html("li", {}, link(`${note.name}: ${note.text.replaceAll("`", "")}`, () => enqueue("go_to", { step: note.step }))));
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
