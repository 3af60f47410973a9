// Outlines whatever on the table can be picked next.
import { html, svgOf } from "./dom.js";

/** @typedef {import("./partial_move.js").PartialMove} PartialMove */

const PIXELS_OF_A_NEAR_MISS = [0, 7, 14, 21];

/** @type {(element: Element) => number | null} */
function seatOf(element) {
  const seat = element.closest(".seat")?.getAttribute("data-seat");
  return seat == null ? null : Number(seat);
}

/** @type {(element: Element, argument: Argument | undefined, table: Table) => boolean} Whether it takes its things from there. */
function liesInItsPile(element, argument, table) {
  const field = element.parentElement?.closest("[data-field]")?.getAttribute("data-field");
  const seat = seatOf(element);
  const isARivals = seat !== null && seat !== table.viewer;
  if (field == null) return !isARivals || element.matches("h2");
  if (element.parentElement?.closest(".card")) return false;
  return (argument?.piles ?? []).some(([own, holder]) => (own ? own === field && (holder ?? seat) === seat : element.matches(".card")));
}

/** @type {(element: Element, partial: PartialMove) => Choosing | null} What a click on a thing picks. */
function pickOfThing(element, partial) {
  const name = element.getAttribute("data-name") ?? "";
  const holder = element.parentElement?.closest(".panel")?.getAttribute("data-name");
  if (holder && partial.fitting([holder, name]).length) return { words: [holder, name] };
  if (holder && partial.words.length && partial.words.at(-1) !== holder) return null;
  const options = [...new Set(partial.fitting([name]).map((move) => move[0]))];
  const own = options.filter((one) => liesInItsPile(element, partial.table.options[one].arguments[partial.words.length], partial.table));
  // Where the thing lies may settle the option, as in buying from the left or from the right.
  if (own.length) return { words: [name], option: own.length === 1 && partial.isSettledByPile(own[0]) ? own[0] : "" };
  const column = element.getAttribute("data-column");
  const asksForAColumn = partial.askingOption?.arguments[partial.words.length]?.name === "column";
  return column && asksForAColumn && partial.fitting([column]).length ? { words: [column] } : null;
}

/** @type {(clicked: Element, fresh: PartialMove) => Choosing | null} What a click would pick if no move were begun. */
export function firstPick(clicked, fresh) {
  const thing = clicked.closest(".card:not(.card .card)") ?? clicked.closest("[data-name]");
  return thing && pickOfThing(thing, fresh);
}

/** @type {(middle: Element, partial: PartialMove) => [Element, Choosing][]} A deck, for the one move that draws from it. */
function decks(middle, partial) {
  if (partial.hasBegun) return [];
  const options = Object.entries(partial.table.options).filter(([, option]) => option.pile);
  return [...middle.querySelectorAll(".holding")].flatMap((pile) => {
    const own = options.filter(([, option]) => option.pile === pile.getAttribute("data-field"));
    const isOwn = own.length === 1 && [null, partial.table.viewer].includes(seatOf(pile));
    const back = pile.querySelector(".back");
    return isOwn && back ? [[back, { words: [], option: own[0][0] }]] : [];
  });
}

/** @type {(middle: Element, partial: PartialMove) => [Element, Choosing][]} Opens the gaps of a row that a number names. */
function gaps(middle, partial) {
  const field = (partial.option || partial.words.length) && partial.askingOption?.arguments[partial.words.length]?.row;
  const rows = [...middle.querySelectorAll(".you .holding, #common .holding")];
  const row = field && rows.find((one) => one.getAttribute("data-field") === field)?.querySelector(":scope > div");
  if (!row) return [];
  const things = [...row.children];
  return partial.nextWords.map((word) => {
    const gap = html("span", { class: "gap", "aria-label": `position ${word}` }, "+");
    row.insertBefore(gap, things[Number(word) - 1] ?? null);
    return [gap, { words: [word] }];
  });
}

/** @type {(middle: Element, partial: PartialMove) => Map<Element, Choosing>} */
export function markTargets(middle, partial) {
  const targets = new Map(partial.table.moves.length ? [...decks(middle, partial), ...gaps(middle, partial)] : []);
  const taken = [...partial.words, ...(partial.askingOption?.picked ?? [])];
  for (const element of middle.querySelectorAll("[data-name]")) {
    const pick = partial.table.moves.length ? pickOfThing(element, partial) : null;
    const isMine = !element.closest(".seat:not(.you), .holding:not([data-field=''])") || element.closest(".you");
    element.classList.toggle("picked", Boolean(!pick && isMine && taken.includes(element.getAttribute("data-name") ?? "")));
    if (pick) targets.set(element, pick);
  }
  for (const element of targets.keys()) {
    element.closest("details")?.setAttribute("open", "");
    element.classList.add("target");
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", "0");
  }
  return targets;
}

/** @type {(event: MouseEvent) => Element | null} On a board, a finger that just misses a small target has hit it. */
export function targetOf(event) {
  const clicked = /** @type {Element} */ (event.target);
  const hit = clicked.closest(".target");
  const card = clicked.closest(".card:not(.card .card)");
  if (hit && card && !card.contains(hit)) return null; // a card in a row that can be picked is looked up
  if (hit || !clicked.closest(".board > svg")) return hit;
  const place = clicked.closest("[data-name]")?.getBoundingClientRect();
  if (place && !clicked.closest("svg")?.querySelector(".target > .socket, .target > g > .land")) return null;
  if (clicked.closest("[data-name]")?.querySelector(":scope > .socket, :scope > g > .land")) return null;
  for (const radius of PIXELS_OF_A_NEAR_MISS) {
    for (let angle = 0; angle < 2 * Math.PI; angle += Math.PI / 6) {
      const near = document.elementFromPoint(event.x + radius * Math.cos(angle), event.y + radius * Math.sin(angle));
      if (near?.closest("svg .target")) return near.closest(".target");
    }
  }
  return null;
}

/** @type {(middle: Element, name: string | undefined) => Element | undefined} */
export const placeNamed = (middle, name) => [...middle.querySelectorAll("svg [data-name]")].find((one) => one.getAttribute("data-name") === name);

/** @type {(tile: Thing, turn: string) => Shape} */
export function turned(tile, turn) {
  const [, , art] = /** @type {Shape} */ (tile.tile);
  return ["g", { class: "ghost", transform: `rotate(${(360 / (tile.sides ?? 4)) * Number(turn)})` }, art];
}

/** @type {(place: Element, tile: Thing, turn: string) => void} Shows how the tile would lie. */
export function preview(place, tile, turn) {
  place.querySelector(".ghost")?.remove();
  place.append(svgOf(turned(tile, turn)));
}
