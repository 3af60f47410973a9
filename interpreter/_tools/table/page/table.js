// Puts the table together, and turns clicks and keys into a move.
import { board } from "./boards.js";
import { byId, drawn, fill, html } from "./dom.js";
import { ending } from "./ending.js";
import { Picking } from "./picking.js";
import { question, tileInHand } from "./prompt.js";
import { lightUp, placeNamed } from "./targets.js";
import { disc, holding, painted } from "./things.js";

/**
 * @typedef {object} Frame What the page round the table adds.
 * @property {(move: string, table: any) => void} move
 * @property {(table: any) => any} status For the prompt, while the viewer has no move.
 * @property {(table: any) => any} [afterPrompt]
 */

/** @type {Frame} */
let frame;
/** @type {Picking} */
let picking;
let usesKeyboard = false;

/** @type {(one: Seat, table: Table) => HTMLElement} */
function seat(one, table) {
  const isYou = one.seat === table.viewer;
  const standing = one.standing ?? (one.seat === table.player ? "to move" : "");
  const score = one.score != null && html("span", { class: "score" }, `${one.score} `, html("small", {}, one.score === 1 ? "point" : "points"));
  const head = html("h2", { "data-name": one.name }, disc(one), one.label, html("small", {}, isYou ? "you" : one.player), standing && html("em", {}, standing), score);
  const rows = one.rows.map((row) => html("div", { class: "row", "data-name": row.name }, holding({ ...row.held, label: row.label }, [])));
  const own = [rows.length > 0 && html("div", { class: "rows" }, rows), one.boards.map(drawn)];
  const style = ["seat", isYou && "you", standing === "to move" && "active"].filter(Boolean).join(" ");
  const holdings = one.holdings.map((held) => holding(held, table.seats, one.name));
  return painted(html("section", { class: style }, head, html("div", { class: "own" }, own), html("div", { class: "holdings" }, holdings)), one);
}

/** @type {(one: Picture["tiles"][0][0]) => HTMLElement} */
function panel(one) {
  const holdings = one.holdings.map((held) => holding(held, [], one.name));
  const markers = html("div", {}, one.markers.map(disc));
  return html("div", { class: "tile", "data-name": one.name }, html("strong", {}, one.label), one.doc && html("small", {}, one.doc), markers, holdings);
}

/** @param {Table} table */
function drawThings(table) {
  const seats = [...table.seats].sort((a, b) => Number(b.seat === table.viewer) - Number(a.seat === table.viewer));
  fill(byId("boards"), table.boards.map(board));
  fill(byId("tiles"), table.tiles.flat().map(panel));
  const common = fill(byId("common"), table.common.map((held) => holding(held, table.seats)));
  const panels = seats.map((one) => seat(one, table));
  const isCrowded = table.boards.length > 0 && table.tiles.length > 0;
  if (!isCrowded) byId("center").append(common);
  fill(byId("seats"), panels[0], isCrowded && common, panels.slice(1));
  fill(byId("ending"), ending(table));
}

function proceed() {
  const isAPlace = (/** @type {string | undefined} */ word) => Boolean(placeNamed(byId("middle"), word));
  const awaitsATurn = isAPlace(picking.words.at(-1)) && tileInHand(picking.table);
  if (!awaitsATurn) picking.skipTheObvious(isAPlace);
  const { table, whole } = picking;
  if (whole) {
    picking = new Picking({ ...table, moves: [], options: {} });
    frame.move(whole, table);
  }
  draw();
}

/** @param {string[]} words */
function pick(words) {
  picking.words.push(...words);
  proceed();
}

const picks = {
  word: (/** @type {string} */ word) => pick([word]),
  option(/** @type {string} */ name) {
    picking.option = name;
    proceed();
  },
  startOver() {
    picking = new Picking(picking.table);
    draw();
  },
};

function draw() {
  const { table } = picking;
  drawThings(table);
  const lit = lightUp(byId("middle"), picking, pick);
  const verdict = table.verdict && html("b", { id: "verdict" }, table.verdict);
  fill(byId("prompt"), verdict, table.moves.length ? question(picking, lit, picks) : frame.status(table), frame.afterPrompt?.(table));
  const first = byId("table").querySelector(".choice, .target");
  if (usesKeyboard && document.activeElement === document.body) first?.focus({ preventScroll: true });
}

/** @type {(table: Table, around: Frame) => void} */
export function drawTable(table, around) {
  const before = picking;
  frame = around;
  picking = new Picking(table);
  if (before?.table.viewer === table.viewer && before.table.moves.join() === table.moves.join()) {
    [picking.option, picking.words] = [before.option, before.words];
  }
  draw();
  if (table.verdict && !before?.table.verdict) byId("ending").scrollIntoView({ block: "end" });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  usesKeyboard = true;
  const target = /** @type {Element} */ (event.target);
  const stops = [...byId("table").querySelectorAll(".choice, .target")];
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") picks.startOver();
  else if (["Enter", " "].includes(event.key) && target.matches(".target")) target.dispatchEvent(new MouseEvent("click"));
  else if (step && !event.altKey && stops.length) stops.at((stops.indexOf(target) + step) % stops.length).focus();
  else return;
  event.preventDefault();
}

/** @param {PointerEvent} event A card that names places, as a ticket does, points them out. */
function onHover(event) {
  const names = /** @type {Element} */ (event.target).closest("[data-names]")?.getAttribute("data-names")?.split(" ") ?? [];
  for (const place of byId("boards").querySelectorAll("[data-name]")) place.classList.toggle("named", names.includes(place.dataset.name));
}

addEventListener("pointerdown", () => (usesKeyboard = false));
byId("table").addEventListener("keydown", onKey);
byId("table").addEventListener("pointerover", onHover);
