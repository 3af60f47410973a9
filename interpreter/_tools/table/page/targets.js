// Outlines whatever on the table can be picked next.
import { drawn } from "./dom.js";

/** @typedef {import("./picking.js").Picking} Picking */

/** @type {(element: Element, picking: Picking) => string[] | null} The words that a click on it picks. */
function wordsOf(element, picking) {
  const name = element.getAttribute("data-name") ?? "";
  const holder = element.parentElement?.closest(".tile")?.getAttribute("data-name");
  const pile = element.closest("[data-field]")?.getAttribute("data-field");
  if (element.closest(".seat:not(.you)") && !element.matches("h2")) return null;
  if (holder && picking.fitting([holder, name]).length) return [holder, name];
  if (holder && picking.words.length && picking.words.at(-1) !== holder) return null;
  const options = picking.fitting([name]).map((move) => picking.table.options[move[0]]);
  if (options.some((option) => pile == null || option.sources.includes(pile))) return [name];
  const column = element.getAttribute("data-column");
  const asksForAColumn = picking.asking?.arguments[picking.words.length]?.name === "column";
  return column && asksForAColumn && picking.fitting([column]).length ? [column] : null;
}

/**
 * Gives the words that can now be clicked on the table.
 * @type {(middle: Element, picking: Picking, pick: (words: string[]) => void) => Set<string>}
 */
export function lightUp(middle, picking, pick) {
  const lit = new Set();
  const taken = [...picking.words, ...(picking.asking?.picked ?? [])];
  for (const element of middle.querySelectorAll("[data-name]")) {
    const words = picking.table.moves.length ? wordsOf(element, picking) : null;
    const isMine = !element.closest(".seat:not(.you), .holding:not([data-field=''])") || element.closest(".you");
    element.classList.toggle("picked", Boolean(!words && isMine && taken.includes(element.getAttribute("data-name") ?? "")));
    if (!words) continue;
    lit.add(words[0]);
    element.closest("details")?.setAttribute("open", "");
    element.classList.add("target");
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", "0");
    element.addEventListener("click", (event) => {
      event.stopPropagation();
      pick(words);
    });
  }
  return lit;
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
  place.append(drawn(turned(tile, turn)));
}
