// Cards, tokens, dice and piles.
import { svgOf, html } from "./dom.js";

const MOST_UNFOLDED = 24;
const MOST_SLOTS = 10;
const FOLDED_PILES = /deck|discard|graveyard|stack|pile|trash/;
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
/** The long piles that the player has unfolded. */
const unfolded = new Set();

/** @type {(element: HTMLElement, look: {colour?: string, ink?: string}) => HTMLElement} */
export function coloured(element, { colour, ink }) {
  if (colour) element.style.cssText = `--paint: ${colour}; --ink: ${ink}`;
  return element;
}

/** @type {(seat: Thing) => HTMLElement} */
export const disc = (seat) => coloured(html("span", { class: "disc", title: seat.label }, (seat.seat ?? 0) + 1), seat);

/** @type {(one: Token, isCounted?: boolean) => HTMLElement} */
function token(one, isCounted = false) {
  const sign = (one.colour || one.symbol) && html("i", {}, one.symbol);
  const count = (one.count > 1 || isCounted) && html("b", {}, one.count);
  return coloured(html("span", { class: "chip", title: one.label }, sign, count, html("span", {}, one.label)), one);
}

/** @type {(label: string, printed: string | number | null | undefined) => object} Marks a value that is not the usual one. */
const modified = (label, printed) => (printed == null ? {} : { "data-printed": `The usual ${label} is ${printed}` });

/** @type {(one: TextSymbol) => HTMLElement} */
function symbol(one) {
  if (!one.symbol && one.picture) return html("img", { class: "symbol", src: `picture/${encodeURIComponent(one.name)}`, alt: one.label });
  const sign = one.symbol || [one.colour && html("i", {}), one.label];
  return coloured(html("span", { class: "symbol", title: one.label }, sign), one);
}

/** @type {(lines: TextLine[], tag: string) => HTMLElement[]} A text with its symbols, as an element for each line. */
export const textLines = (lines, tag) => lines.map((line) => html(tag, { dir: "auto" }, line.map((part) => (typeof part === "string" ? part : symbol(part)))));

/** @type {(one: Entry, isPlain: boolean) => HTMLElement} A plain one goes without its field's name. */
function entry(one, isPlain) {
  const isTruth = one.number === null && !one.tokens.length;
  const name = one.symbol || ((!isPlain || isTruth) && one.label);
  const tokens = one.tokens.map((part) => token(part, one.is_counted));
  const isFree = one.printed != null && isTruth && html("b", {}, 0);
  return html("span", { class: "entry", title: one.label, ...modified(one.label, one.printed) }, name && html("small", {}, name), one.number !== null && html("b", {}, one.number), tokens, isFree);
}

/** @type {(all: Entry[]) => any} */
export const entries = (all) => all.length > 0 && html("span", { class: "gives" }, all.map((one) => entry(one, false)));

/** @type {(face: Face) => any[]} */
function faceParts(face) {
  if (face.rank) return [html("b", { class: "rank" }, face.rank), html("span", { class: "suit" }, face.symbol)];
  const [price] = face.cost.length === 1 && face.cost[0].number !== null ? face.cost : [];
  const cost = face.cost.map((one) => entry(one, one.number === null));
  return [
    html(
      "span",
      { class: "head" },
      price && html("b", { class: "price", title: price.label, ...modified(price.label, price.printed) }, price.number),
      html("strong", {}, face.symbol && `${face.symbol} `, face.title),
      face.points !== null && html("b", { class: "points", title: "points", ...modified("number of points", face.printed_points) }, `★${face.points}`),
    ),
    face.picture && html("img", { src: `picture/${encodeURIComponent(face.name)}`, alt: "" }),
    face.tags.length > 0 && html("span", { class: "tags" }, face.tags.map((one) => entry(one, one.number === null))),
    !price && cost.length > 0 && html("span", { class: "cost" }, html("small", {}, "cost"), cost),
    face.lines.length > 0 && html("span", { class: "text" }, textLines(face.lines, "span")),
    entries(face.gives),
  ];
}

/** @type {(one: Thing, face: Face) => HTMLElement} */
function card(one, face) {
  const state = one.holdings?.length && html("span", { class: "state" }, one.holdings.map((held) => holding(held, [])));
  const count = one.count > 1 && html("b", { class: "copies" }, `×${one.count}`);
  const names = { "data-kind": face.kind, "data-design": face.name, "data-names": face.names.join(" ") };
  const style = face.rank ? "card playing" : "card";
  return coloured(html("span", { class: style, title: face.title, ...names }, faceParts(face), state || null, count), face);
}

/** @type {(pips: number) => HTMLElement} */
function die(pips) {
  const cells = Array.from({ length: 9 }, (_, at) => html("i", { class: PIPS[pips - 1].includes(at) && "pip" }));
  return html("span", { class: "die", role: "img", "aria-label": `die showing ${pips}` }, cells);
}

/** @type {(one: Thing) => HTMLElement} */
export function elementOf(one) {
  if (one.seat !== undefined) return html("span", { class: "chip" }, disc(one), one.label, one.count > 1 && ` ×${one.count}`);
  if (one.pips) return die(one.pips);
  if (one.tile) return html("span", { class: "laid", title: one.label }, svgOf(one.tile), one.count > 1 && `×${one.count}`);
  return one.face ? card(one, one.face) : token(one);
}

/** @type {(one: Thing, seats: Thing[], isPast: boolean) => HTMLElement} */
function thing(one, seats, isPast) {
  const element = elementOf(one);
  if (!isPast) element.dataset.name = one.name;
  element.classList.toggle("new", Boolean(one.is_new));
  return one.by == null || !seats[one.by] ? element : html("span", { class: "played" }, element, disc(seats[one.by]));
}

/** @type {(count: number) => any} */
function freeSlots(count) {
  const words = `room for ${count}`;
  const slots = count > MOST_SLOTS ? html("small", {}, words) : Array.from({ length: count }, () => html("i"));
  return count > 0 && html("span", { class: "slots", role: "img", title: words, "aria-label": words }, slots);
}

/** @type {(held: Holding, seats: Thing[], owner?: string) => HTMLElement} */
export function holding(held, seats, owner = "") {
  const things = held.things ?? [];
  const label = html("span", { class: "label" }, held.symbol && `${held.symbol} `, held.label);
  const value = html(
    "div",
    {},
    "hidden" in held && html("span", { class: "back", "aria-label": `${held.hidden ?? ""} hidden` }, held.hidden ?? "?"),
    "number" in held && html("b", { class: "number", ...modified(held.label, held.printed) }, held.number),
    things.map((one) => thing(one, seats, Boolean(held.is_past))),
    freeSlots(held.free_slots ?? 0),
  );
  const isMarked = held.is_new && !things.some((one) => one.is_new);
  const isFlat = !things.some((one) => one.face || one.tile || one.pips);
  const style = ["holding", held.is_secret && "secret", isFlat && "flat", isMarked && "new", held.is_past && "past"].filter(Boolean).join(" ");
  const attributes = { class: style, title: held.help || (held.printed == null ? null : `It is usually ${held.printed}.`), "data-field": held.field };
  const startsFolded = FOLDED_PILES.test(held.field) && things.length > (owner ? 0 : 3) && things.some((one) => one.face || one.tile);
  if (things.length <= MOST_UNFOLDED && !startsFolded) return html("div", attributes, label, value);
  const key = `${owner} ${held.label}`;
  const total = things.reduce((sum, one) => sum + one.count, 0);
  /** @param {{target: HTMLDetailsElement}} event */
  const ontoggle = ({ target }) => (target.open ? unfolded.add(key) : unfolded.delete(key));
  return html("details", { ...attributes, open: unfolded.has(key), ontoggle }, html("summary", {}, label, ` ${total}`), value);
}
