// The host's own controls: the links, who plays each seat, at the end the notes and times, and the earlier games.
import { attempt } from "./table/server.js";
import { button, byId, fill, html } from "./table/dom.js";

/** What is on the screen. Drawing it again would close a list that the host has open. */
let drawn = "";

/** @param {HostSnapshot} snapshot An address under which this page was reached from elsewhere is surer than the server's guess. */
function rootForGuests({ root, is_root_given }) {
  const isLocal = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])$/.test(location.hostname);
  return is_root_given || isLocal ? `${root}/` : new URL("..", location.href).href;
}

/** @type {(title: string, recipient: string, url: string, more?: any) => HTMLElement} */
function row(title, recipient, url, more) {
  const onfocus = (/** @type {any} */ { target }) => target.select();
  const address = html("input", { readonly: true, value: url, "aria-label": `${title}'s link`, onfocus });
  const renew = () => confirm(`The old link for ${title} stops working. Go on?`) && attempt("renew_link", { recipient });
  return html("div", { class: "bar", "data-recipient": recipient }, html("b", {}, title), address, button("Withdraw", renew), more);
}

/** @param {Note[]} notes */
function noteList(notes) {
  return notes.length > 0 && html("ul", {}, notes.map((note) => html("li", {}, html("b", {}, note.name), ` at step ${note.step}: ${note.text}`)));
}

/** @param {HostSnapshot} snapshot */
export function drawHosting(snapshot) {
  const { seats, links, bots, record, note_count, all_notes, earlier } = snapshot;
  const root = rootForGuests(snapshot);
  const key = JSON.stringify([seats, links, root, note_count, all_notes, earlier]);
  if (key === drawn) return;
  drawn = key;
  const rows = seats.map(({ recipient, name, player, seconds }) => {
    const onchange = (/** @type {any} */ { target }) => attempt("set_seat", { recipient, player: target.value });
    const choices = [...new Set([...bots, player])].map((bot) => html("option", { selected: bot === player }, bot));
    const total = Math.round(seconds.reduce((sum, one) => sum + one, 0));
    const time = seconds.length > 0 && html("small", {}, `${seconds.length} decisions in ${total} s; the longest ${Math.round(Math.max(...seconds))} s`);
    return row(name, recipient, `${root}${links[recipient]}/`, [html("select", { "aria-label": `Who plays ${name}`, onchange }, choices), time]);
  });
  const about = `The game is stored in ${record}. Notes: ${note_count}.${note_count > all_notes.length ? " They show here at the end." : ""}`;
  const games = earlier.map((game, at) => [html("p", {}, html("b", {}, `Game ${at + 1}. `), `${game.verdict} `, html("small", {}, game.file)), noteList(game.notes)]);
  fill(byId("hosting"), rows, row("watchers", "watchers", `${root}${links.watchers}/`), html("p", {}, html("small", {}, about)), noteList(all_notes), games);
}
