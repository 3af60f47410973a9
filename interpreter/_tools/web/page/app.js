// Follows the server's state, and wires up everything round the table and the editor.
import { act, byId, fill, html } from "./dom.js";
import { drawEditor, flushEdits, highlight } from "./editor.js";
import { disc, drawTable } from "./table.js";

let state = { version: 0 };
let noticeTimer;

function showTab(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    tab.setAttribute("aria-selected", tab.dataset.tab === name);
    byId(tab.dataset.tab).hidden = tab.dataset.tab !== name;
  }
  document.body.dataset.tab = name;
}

function showLines(places) {
  showTab("rules");
  highlight(places);
}

function notify(text, isProblem) {
  fill(byId("notice"), text).className = isProblem ? "problem" : "";
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => fill(byId("notice")), 8000);
}

function drawLog({ log, seats }) {
  const list = byId("entries"), wasAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  const why = (line) => line.lines.length > 0 && html("button", { class: "link", onclick: () => showLines(line.lines) }, "why?");
  fill(list, log.map((line) => html("li", { class: line.role }, line.role === "move" && disc(seats[line.seat]), html("span", {}, line.text), why(line))));
  if (wasAtEnd) list.scrollTop = list.scrollHeight;
}

function paramField(param) {
  const isSwitch = typeof param.value === "boolean";
  const onchange = ({ target }) => act("set", { name: param.name, value: isSwitch ? target.checked : target.value });
  const kind = isSwitch ? { type: "checkbox", checked: param.value } : { type: "number", value: param.value, min: param.min, max: param.max };
  const reset = param.is_set && html("button", { class: "link", onclick: () => act("set", { name: param.name, value: null }) }, "reset");
  return html("div", {}, html("label", {}, html("span", {}, html("b", {}, param.name), html("small", {}, param.doc)), html("input", { name: param.name, onchange, ...kind })), reset);
}

const options = (values, chosen) => values.map((value) => html("option", { selected: value === chosen }, value));

function drawLab(lab) {
  const key = JSON.stringify(lab);
  if (!lab || byId("progress").dataset.key === key) return;
  byId("progress").dataset.key = key;
  const stop = html("button", { onpointerdown: () => act("stop_comparing"), onclick: () => act("stop_comparing") }, "Stop");
  fill(
    byId("progress"),
    html("div", { class: "bar" }, html("progress", { max: lab.games, value: lab.done }), `${lab.done} of ${lab.games} games`, lab.running && stop),
    [lab.problem, ...lab.findings].filter(Boolean).map((text) => html("p", {}, text)),
    lab.ready && html("a", { href: "report", target: "_blank", id: "report" }, "Open the full report"),
  );
}

async function draw(before) {
  const { table } = state, isNew = (key) => JSON.stringify(state[key]) !== JSON.stringify(before[key]);
  document.title = `${state.title}: charon workbench`;
  fill(byId("title"), state.title);
  fill(byId("phase"), (table.phase.length && (table.question || table.phase.join(", "))) || state.doc);
  fill(byId("count"), `move ${table.moves_made}`, table.moves_ahead > 0 && ` of ${table.moves_made + table.moves_ahead}`);
  const isHeld = table.paused || table.moves_ahead > 0;
  fill(byId("pause"), isHeld ? "Play on" : "Pause bots").onclick = () => act("pause", { paused: !isHeld });
  byId("back").disabled = !table.moves_made;
  byId("forward").disabled = !table.moves_ahead && !(table.paused && table.seats[table.player]);
  if (isNew("table")) drawTable(table, showLines), drawLog(table);
  if (isNew("params") || (isNew("notice") && state.notice.is_problem)) {
    const focused = byId("params").contains(document.activeElement) && document.activeElement.name;
    fill(byId("params"), state.params.length ? state.params.map(paramField) : html("p", {}, "This game has no parameters."));
    if (focused) [...byId("params").querySelectorAll("input")].find((input) => input.name === focused)?.focus();
  }
  if (isNew("bots")) fill(byId("lab").elements.bot, options(state.bots.slice(1)));
  if (isNew("notice") && before.version) notify(state.notice.text, state.notice.is_problem);
  await drawEditor(state);
}

function drawSeating() {
  const form = byId("setup").querySelector("form"), count = Number(form.elements.players.value);
  const seat = (at) => html("label", {}, `p${at + 1} `, html("select", { name: "seat" }, options(state.bots, state.table.seats[at]?.player ?? state.bots[1])));
  fill(byId("seating"), Array.from({ length: count }, (_, at) => seat(at)));
}

function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    if (form.method !== "dialog") event.preventDefault();
    flushEdits();
    handle(new FormData(form), event.submitter);
  });
}

const setup = byId("setup").querySelector("form");
setup.elements.players.addEventListener("change", drawSeating);
byId("new").addEventListener("click", () => {
  fill(setup.elements.players, options(state.player_counts, state.table.seats.length));
  drawSeating();
  byId("setup").showModal();
});
onSubmit(setup, (data, button) => button.value && act("new_game", { seats: data.getAll("seat"), seed: data.get("seed") }));
onSubmit(byId("save-variant"), (data) => act("save_variant", { name: data.get("file") }));
onSubmit(byId("save-game"), (data) => act("save_game", { name: data.get("file") }));
onSubmit(byId("lab"), (data) => act("compare", { games: Number(data.get("games")), bot: data.get("bot") }));
for (const name of ["back", "forward"]) byId(name).addEventListener("click", () => act(name));
for (const tab of document.querySelectorAll("[role=tab]")) tab.addEventListener("click", () => showTab(tab.dataset.tab));
addEventListener("keydown", (event) => {
  const button = event.altKey && !event.target.closest("#editor, input") && { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (button) event.preventDefault(), byId(button).click();
});
showTab("log");

for (;;) {
  let news;
  try {
    news = await (await fetch(`state?known=${state.version}`)).json();
  } catch {
    notify("The workbench has stopped. Start it again with charon serve.", true);
    await new Promise((resolve) => setTimeout(resolve, 3000));
    continue;
  }
  drawLab(news.lab);
  if (news.version) {
    const before = state;
    state = news;
    await draw(before);
  }
}
