// The dialog for a new game, and the list of saved ones.
import { enqueue } from "./table/server.js";
import { options } from "./forms.js";
import { byId, fill, html, link } from "./table/dom.js";

const form = byId("setup").querySelector("form");
/** @type {Snapshot} */
let state;
/** @type {string[]} The seats as they were last chosen, even those beyond the present player count. */
let seating = [];

function drawSeating() {
  const seats = Array.from({ length: Number(form.elements.players.value) }, (_, at) => {
    const onchange = (/** @type {any} */ { target }) => (seating[at] = target.value);
    return html("label", {}, `p${at + 1} `, html("select", { name: "seat", onchange }, options(state.bots, seating[at] ?? state.bots[1])));
  });
  fill(byId("seating"), seats);
}

export function mayDropTheGame() {
  const { verdict, moves_made, moves_ahead, is_saved } = state.table;
  return Boolean(verdict) || is_saved || !(moves_made + moves_ahead) || confirm("Drop the game in progress? “Save game”, under the log, keeps it.");
}

/** @param {Snapshot} latest */
export function drawSaved(latest) {
  state = latest;
  const open = (/** @type {string} */ name) => () => {
    if (!mayDropTheGame()) return;
    byId("setup").close();
    enqueue("open_game", { name });
  };
  fill(byId("saved"), state.records.length > 0 && [html("h3", {}, "Saved games"), state.records.map((name) => html("div", {}, link(name, open(name))))]);
}

byId("new").addEventListener("click", () => {
  seating = Object.assign(seating, state.table.seats.map((seat) => seat.player));
  fill(form.elements.players, options(state.player_counts, state.table.seats.length));
  form.elements.seed.value = "";
  drawSeating();
  byId("setup").showModal();
});
form.elements.players.addEventListener("change", drawSeating);
form.addEventListener("submit", (/** @type {any} */ event) => {
  const data = new FormData(form);
  if (!event.submitter.value) return;
  if (mayDropTheGame()) enqueue("new_game", { seats: data.getAll("seat"), seed: data.get("seed") });
  else event.preventDefault();
});
