// A guest's page: follows the game, and sends the seat's moves and notes.
import { drawHosting } from "./hosting.js";
import { act } from "./server.js";
import { button, byId, fill, html, notify, pause } from "./table/dom.js";
import { drawLog } from "./table/log.js";
import { drawTable } from "./table/table.js";

const MILLISECONDS_OF_A_DOUBLE_CLICK = 500;
/** @type {Page} */
let page;
let movedAt = -Infinity;
/** The decision that has been answered. A page that was on its way meanwhile must not ask it again. */
let answered = "";

/** @param {Table} table */
function status(table) {
  if (page.has_failed) return html("b", { class: "problem" }, "The rules have failed here. The host has the details.");
  const names = table.seats.filter((seat) => seat.standing && seat.seat !== table.viewer).map((seat) => seat.player || seat.label);
  const chosen = page.waiting?.length && html("b", {}, `You chose: ${page.waiting.join(", ")}.`);
  return !table.verdict && [chosen || null, names.length > 0 ? `Waiting for ${names.join(", ")}…` : "…"];
}

function afterPrompt() {
  const asked = page.take_back;
  if (!asked) return null;
  const answer = (/** @type {boolean} */ agrees) => () => act("answer", { seat: asked.seat, agrees });
  const buttons = page.role === "seat" && [!page.has_agreed && button("Agree", answer(true)), button(page.has_agreed ? "Never mind" : "Refuse", answer(false))];
  return html("div", { class: "asking" }, `${asked.name} asks to take back their last move, and all since. Everyone has to agree.`, buttons);
}

/** @param {string} move */
async function send(move) {
  [movedAt, answered] = [performance.now(), page.turn ?? ""];
  if (await act("move", { move, turn: page.turn })) return;
  answered = "";
  draw();
}

function draw() {
  const { table, role } = page, isSeat = role === "seat";
  document.title = `${table.moves.length ? "Your move: " : ""}${page.title}`;
  fill(byId("title"), page.title);
  fill(byId("phase"), !isSeat && "You are watching. ", table.question || table.phase.join(", ") || page.doc);
  for (const id of ["take_back", "naming", "noting"]) byId(id).hidden = !isSeat;
  byId("take_back").disabled = Boolean(table.verdict);
  byId("naming").querySelector("input").placeholder = page.name || "your name";
  fill(byId("notes"), page.notes?.map((text) => html("li", {}, text)));
  if (role === "host") drawHosting(/** @type {HostPage} */ (page));
  drawTable(page.turn === answered ? { ...table, moves: [], options: {} } : table, { move: send, status, afterPrompt });
  drawLog(table);
}

for (const [id, action] of [["naming", "name"], ["noting", "note"]]) {
  byId(id).addEventListener("submit", async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (await act(action, Object.fromEntries(new FormData(byId(id))))) byId(id).reset();
  });
}
byId("take_back").addEventListener("click", () => act("take_back"));

/** @param {MouseEvent} event The second half of a double click must not answer the next question. */
function guard(event) {
  if (event.detail > 1 && performance.now() - movedAt < MILLISECONDS_OF_A_DOUBLE_CLICK) event.stopPropagation();
}
byId("table").addEventListener("click", guard, { capture: true });

for (let known = "", wasAway = false; ; ) {
  const answer = await fetch(`state?known=${known}`).catch(() => null);
  const news = answer?.status === 200 && (await answer.json().catch(() => null));
  if (answer?.status === 403) {
    fill(document.body, html("header", {}, await answer.text()));
    break;
  }
  if (news) {
    [page, known] = [news, answer?.headers.get("X-Tag") ?? ""];
    draw();
  }
  if (wasAway && answer?.ok) notify("");
  wasAway = !answer?.ok;
  if (wasAway) {
    notify("The host cannot be reached. This page goes on by itself when it can.", true);
    known = "";
    await pause(1000);
  }
}
