// The table, and picking a move a word at a time.
import { drawBoard } from "./board.js";
import { act, byId, fill, html, ink } from "./dom.js";

const MOST_BUTTONS = 14;
let table, showLines;
let picked = [], usesKeyboard = false;

function painted(element, colour) {
  if (colour) element.style.cssText = `--paint: ${colour}; --ink: ${ink(colour)}`;
  return element;
}

export const disc = (seat) => painted(html("span", { class: "disc", title: seat.label }, seat.seat + 1), seat.colour);

function thing(one, isFact) {
  if ("seat" in one) return html("span", { "data-name": one.name }, disc(one));
  const name = isFact ? null : one.name, count = one.count > 1 || isFact ? `${one.count} ` : "";
  if (!one.facts) return painted(html("span", { class: "chip", "data-name": name }, one.colour && html("i"), count + one.label), one.colour);
  const facts = one.facts.map((fact) =>
    fact.things ? html("span", { class: "cost" }, fact.things.map((part) => thing(part, true))) : html("span", {}, `${fact.label} `, html("b", {}, fact.number)),
  );
  const summary = [...facts.map((fact) => [...fact.childNodes].map((part) => part.textContent).join(" ")), one.doc].filter(Boolean).join("; ");
  const title = html("strong", {}, one.label, one.count > 1 && ` ×${one.count}`);
  return painted(html("span", { class: "card", "data-name": name, title: summary }, title, facts, one.doc && html("small", {}, one.doc)), one.colour);
}

function holding(held) {
  const value =
    "hidden" in held ? html("span", { class: "back", "aria-label": `${held.hidden ?? ""} hidden` }, held.hidden ?? "?")
    : held.things ? [held.things.map((one) => thing(one)), held.more > 0 && `and ${held.more} more`]
    : "number" in held && html("b", {}, held.number);
  const isWide = held.things?.some((one) => one.facts);
  return html("div", { class: isWide ? "holding wide" : "holding", title: held.help, "data-field": held.field }, html("span", { class: "label" }, held.label), html("div", {}, value));
}

function seat(one) {
  const isYou = one.seat === table.viewer, standing = one.rank ? `rank ${one.rank}` : one.seat === table.player && "to move";
  const head = html("h2", { "data-name": one.name }, disc(one), one.label, html("small", {}, isYou ? "you" : one.player), standing && html("em", {}, standing));
  if (one.score != null) head.append(html("span", { class: "score" }, `${one.score} `, html("small", {}, "points")));
  return painted(html("section", { class: `seat ${isYou ? "you" : ""} ${one.seat === table.player ? "active" : ""}` }, head, html("div", { class: "holdings" }, one.holdings.map(holding))), one.colour);
}

const tile = (one) =>
  html("div", { class: "tile", "data-name": one.name, title: one.doc }, html("strong", {}, one.label), html("small", {}, one.doc), html("div", {}, one.markers.map(disc)), one.holdings.map(holding));

const fitting = () => table.moves.map((move) => move.split(" ")).filter((words) => picked.every((word, at) => words[at] === word));
const nextWords = () => [...new Set(fitting().map((words) => words[picked.length]).filter(Boolean))];

// Before an option is picked, an item that only one option can take picks that option too.
function targets() {
  if (picked.length) return new Map(nextWords().map((word) => [word, [word]]));
  const found = new Map(), shared = new Set();
  for (const [option, first] of fitting().filter((words) => words.length > 1)) {
    if (found.has(first) && found.get(first)[0] !== option) shared.add(first);
    found.set(first, [option, first]);
  }
  return new Map([...found].filter(([name]) => !shared.has(name)));
}

function pick(words) {
  picked = [...picked, ...words];
  if (table.moves.includes(picked.join(" "))) {
    act("move", { move: picked.join(" "), after: table.moves_made });
    table = { ...table, moves: [] };
    picked = [];
  }
  draw();
}

function lightUp() {
  const wanted = targets(), lit = new Set();
  for (const element of byId("middle").querySelectorAll("[data-name]")) {
    const words = wanted.get(element.dataset.name), holder = element.closest(".seat");
    if (!words || (holder && !holder.matches(".you") && !element.matches("h2"))) continue;
    const pile = element.closest("[data-field]")?.dataset.field;
    if (pile && !table.options[picked[0] ?? words[0]].sources.includes(pile)) continue;
    lit.add(element.dataset.name);
    element.classList.add("target");
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", 0);
    element.addEventListener("click", () => pick(words));
    element.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), pick(words)));
  }
  return lit;
}

function reasons() {
  const items = table.why.map((reason) =>
    html("li", {}, html("b", {}, reason.option), `: ${reason.text}`, reason.values && ` (${reason.values})`, " ", html("button", { class: "link", onclick: () => showLines([reason]) }, `line ${reason.line}`)),
  );
  return html("ul", { id: "reasons" }, items.length ? items : html("li", {}, "No condition that you can see holds an option back."));
}

function question(lit) {
  const words = nextWords(), option = picked[0];
  const shown = picked.length && words.length > MOST_BUTTONS ? words.filter((word) => !lit.has(word)) : words;
  const buttons = shown.map((word) =>
    html("button", { class: "choice", "data-word": word, title: !option && table.options[word].help, onclick: () => pick([word]) }, option ? word.replaceAll("_", " ") : table.options[word].label),
  );
  const advice = (option && table.options[option].help) || (lit.size > 0 && "Click something that is outlined.");
  return [
    disc(table.seats[table.player]),
    html("b", {}, option ? `${[table.options[option].label, ...picked.slice(1)].join(" ")}…` : "Your move"),
    buttons,
    picked.length > opening().length && html("button", { class: "link", onclick: startOver }, "start over"),
    html("span", { class: "advice" }, /secret/.test(table.question) && "In secret. ", advice),
    table.why ? reasons() : html("button", { class: "link", id: "why-not", onclick: () => act("why") }, "Why not more?"),
  ];
}

function status() {
  const mover = table.seats[table.player], [mistake] = table.mistakes;
  if (table.verdict) return html("b", { id: "verdict" }, table.verdict);
  if (table.hand_over) return [disc(mover), `Pass the screen to ${mover.label}.`, html("button", { class: "choice", id: "take-over", onclick: () => act("take_over") }, `I am ${mover.label}`)];
  if (!mover || mistake) return null;
  return [disc(mover), table.moves_ahead ? "You are looking at an earlier move." : table.paused ? "The bots are paused." : mover.player === "human" ? "…" : `${mover.label} is thinking…`];
}

// A lone option that takes arguments needs no click of its own.
function opening() {
  const options = new Set(table.moves.map((move) => move.split(" ")[0]));
  return options.size === 1 && table.moves[0].includes(" ") ? [...options] : [];
}

function startOver() {
  picked = opening();
  draw();
}

function draw() {
  const seats = [...table.seats].sort((a, b) => (b.seat === table.viewer) - (a.seat === table.viewer));
  fill(byId("boards"), table.boards.map(drawBoard));
  fill(byId("tiles"), table.tiles.flat().map(tile));
  const panels = seats.map(seat), common = html("section", { id: "common", "aria-label": "Common things" }, table.common.map(holding));
  fill(byId("seats"), panels.toSpliced(table.boards.length && table.seats[table.viewer] ? 1 : 0, 0, common));
  const mistakes = table.mistakes.map((one) => html("button", { class: "link problem", onclick: () => showLines([one]) }, `Line ${one.line}: ${one.message}`));
  fill(byId("prompt"), table.moves.length ? question(lightUp()) : status(), mistakes);
  byId("prompt").dataset.after = table.moves.length ? table.moves_made : "";
  const first = byId("table").querySelector(".choice, .target");
  if (usesKeyboard && document.activeElement === document.body) first?.focus({ preventScroll: true });
}

export function drawTable(data, onLines) {
  const isSameQuestion = table && table.moves_made === data.moves_made && table.moves.join() === data.moves.join();
  [table, showLines] = [data, onLines];
  if (isSameQuestion) draw();
  else startOver();
}

addEventListener("pointerdown", () => (usesKeyboard = false));
byId("table").addEventListener("keydown", () => (usesKeyboard = true), { capture: true });
byId("table").addEventListener("keydown", (event) => {
  const stops = [...byId("table").querySelectorAll(".choice, .target")];
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") startOver();
  if (!step || event.altKey || !stops.length) return;
  event.preventDefault();
  stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
});
