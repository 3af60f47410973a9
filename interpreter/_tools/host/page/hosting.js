// The host's own controls: the links, who plays each seat, and at the end the notes and times.
import { act } from "./server.js";
import { button, byId, fill, html } from "./table/dom.js";

let drawn = "";

/** @type {(title: string, holder: string, token: string, more?: any) => HTMLElement} */
function row(title, holder, token, more) {
  const onfocus = (/** @type {any} */ { target }) => target.select();
  const address = html("input", { readonly: true, value: new URL(`../${token}/`, location.href), "aria-label": `${title}'s link`, onfocus });
  const renew = () => confirm(`The old link for ${title} stops working. Go on?`) && act("renew", { holder });
  return html("div", { class: "bar", "data-holder": holder }, html("b", {}, title), address, button("Withdraw", renew), more);
}

/** @param {HostPage} page */
export function drawHosting({ seats, links, bots, record, note_count, all_notes }) {
  const key = JSON.stringify([seats, links, note_count, all_notes]);
  if (key === drawn) return;
  drawn = key;
  const rows = seats.map(({ holder, name, player, seconds }) => {
    const onchange = (/** @type {any} */ { target }) => act("hand_to", { holder, player: target.value });
    const choices = [...new Set([...bots, player])].map((bot) => html("option", { selected: bot === player }, bot));
    const total = Math.round(seconds.reduce((sum, one) => sum + one, 0));
    const time = seconds.length > 0 && html("small", {}, `${seconds.length} decisions in ${total} s; the longest ${Math.round(Math.max(...seconds))} s`);
    return row(name, holder, links[holder], [html("select", { "aria-label": `Who plays ${name}`, onchange }, choices), time]);
  });
  const notes = all_notes.map((note) => html("li", {}, html("b", {}, note.name), ` at step ${note.step}: ${note.text}`));
  const about = `The game is stored in ${record}. Notes: ${note_count}.${note_count > notes.length ? " They show here at the end." : ""}`;
  fill(byId("hosting"), rows, row("watchers", "watchers", links.watchers), html("p", {}, html("small", {}, about)), notes.length > 0 && html("ul", {}, notes));
}
