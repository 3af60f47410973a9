// A guest's page: follows the game, and sends the seat's moves and notes.
import { drawHosting } from "./hosting.js";
import { keep, takeKept } from "./kept.js";
import { askForAName, drawNotes } from "./notes.js";
import { attempt, follow } from "./table/server.js";
import { button, byId, fill, html, notify } from "./table/dom.js";
import { drawLog } from "./table/log.js";
import { drawTable } from "./table/table.js";

const MILLISECONDS_OF_A_DOUBLE_CLICK = 500;
/** @type {Snapshot} */
let latest;
let movedAt = -Infinity;
/** The decision that has been answered. A page that was on its way meanwhile must not ask it again. */
let answered = "";

/** @param {Table} table */
function status(table) {
  if (latest.has_failed) return html("b", { class: "problem" }, "The rules have failed here. The host has the details.");
  if (latest.is_over) return !table.verdict && html("b", { id: "verdict" }, latest.verdict);
  const names = table.seats.filter((seat) => seat.status && seat.seat !== table.viewer).map((seat) => seat.label);
  const chosen = latest.pending?.length && html("b", {}, `You chose: ${latest.pending.join(", ")}.`);
  return [chosen || null, names.length > 0 ? `Waiting for ${names.join(", ")}…` : "…"];
}

function takeBackRequest() {
  const { take_back: asked, role, has_agreed, table } = latest;
  if (!asked) return null;
  const isOwn = role === "seat" && asked.seat === table.viewer;
  const answer = (/** @type {boolean} */ agrees) => () => attempt("answer", { seat: asked.seat, agrees });
  const request = `${isOwn ? "You ask" : `${asked.name} asks`} to take back a move, and all that has happened since.`;
  const mayAnswer = role === "host" || (role === "seat" && !has_agreed);
  const buttons = mayAnswer ? [button("Agree", answer(true)), button("Refuse", answer(false))] : isOwn && button("Never mind", answer(false));
  return html("div", { class: "request" }, `${request} Waiting for ${asked.awaited.join(", ")}.`, buttons);
}

function afterPrompt() {
  const why = latest.has_resigned ? "You have resigned, so a bot plays your seat." : "The host has given your seat to a bot.";
  const replaced = latest.role === "replaced" && html("div", { class: "request", id: "replaced" }, `${why} You can watch, and pin notes.`);
  const next = latest.is_over && latest.role !== "host" && html("small", {}, "If the host starts another game, it comes here.");
  return [replaced, takeBackRequest(), next];
}

/** @param {string} move */
async function send(move) {
  movedAt = performance.now();
  answered = latest.decision ?? "";
  if (await attempt("move", { move, decision: latest.decision })) return;
  answered = "";
  draw();
}

function draw() {
  const { table, role } = latest;
  const isSeat = role === "seat";
  document.title = `${table.moves.length ? "Your move: " : ""}${latest.title}`;
  fill(byId("title"), latest.title);
  fill(byId("phase"), latest.game > 1 && `Game ${latest.game}. `, !isSeat && "You are watching. ", table.round && `${table.round}: `, table.question || table.phase.join(", ") || latest.doc);
  byId("take_back").hidden = !isSeat && role !== "host";
  byId("take_back").disabled = !latest.may_take_back;
  byId("resign").hidden = !isSeat || latest.is_over;
  byId("again").hidden = role !== "host";
  byId("again").classList.toggle("primary", latest.is_over);
  drawNotes(latest);
  if (role === "host") drawHosting(/** @type {HostSnapshot} */ (latest));
  drawTable(latest.decision === answered ? { ...table, moves: [], options: {} } : table, { move: send, status, afterPrompt });
  drawLog(table);
}

async function playAgain() {
  if (!latest.is_over && !confirm("This game is not over. Its record is kept. Start the next one?")) return;
  byId("again").disabled = true;
  notify("Reading the rules…");
  await attempt("play_again", { game: latest.game });
  byId("again").disabled = false;
}

byId("take_back").addEventListener("click", (/** @type {MouseEvent} */ event) => {
  if (event.detail < 2) attempt("take_back", { announcement: latest.announcement.number });
});
byId("resign").addEventListener("click", () => confirm("Resign this game?") && attempt("resign"));
byId("again").addEventListener("click", playAgain);

/** @param {MouseEvent} event The second half of a double click must not answer the next question. */
function guard(event) {
  if (event.detail > 1 && performance.now() - movedAt < MILLISECONDS_OF_A_DOUBLE_CLICK) event.stopPropagation();
}
byId("table").addEventListener("click", guard, { capture: true });

/** @param {Snapshot} snapshot */
function show(snapshot) {
  const before = latest;
  if (before && snapshot.game !== before.game) {
    // The rules may have changed, and with them the guide and the pictures.
    keep("announcement", snapshot.announcement.text || "A new game has begun.");
    location.reload();
    return;
  }
  latest = snapshot;
  draw();
  if (!before) {
    notify(takeKept("announcement"));
    if (snapshot.name === "") askForAName();
  } else if (snapshot.announcement.number > before.announcement.number) notify(snapshot.announcement.text);
}

/** The server answers a link that was withdrawn with a page that says so. */
const showRefusal = () => location.reload();

follow(show, "The host cannot be reached. This page goes on by itself when it can.", showRefusal);
