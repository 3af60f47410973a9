// The ranking at the end of a game, and where the points came from.
import { html } from "./dom.js";
import { disc } from "./things.js";

/** @type {(table: Table) => any} */
export function ending(table) {
  const seats = [...table.seats].sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  const rows = seats.map((seat) => {
    const sources = (seat.sources ?? []).map((one) => html("span", { class: "chip" }, one.label, html("b", {}, one.points)));
    const place = html("td", {}, seat.rank ?? (seat.won ? "won" : "lost"));
    const name = html("th", {}, disc(seat), ` ${seat.label} `, html("small", {}, seat.player));
    return html("tr", { class: seat.won && "won" }, place, name, html("td", { class: "total" }, seat.score), html("td", {}, sources));
  });
  return table.verdict && html("table", { "aria-label": "Ranking" }, rows);
}
