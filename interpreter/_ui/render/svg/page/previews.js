// What each move is certain to do. The server works that out on request, and it is filled in when it comes.
import { fill, html } from "./dom.js";
import { ask } from "./server.js";
import { elementOf } from "./things.js";

const MOST_AT_ONCE = 200;
/** @type {Map<string, Consequence[]>} */
let known = new Map();
/** @type {Map<HTMLElement, {moves: string[], hasCards: boolean}>} */
const waiting = new Map();
let isAsking = false;

/** The position has changed. */
export function forgetPreviews() {
  known = new Map();
  waiting.clear();
}

/** @type {(moves: string[]) => Consequence[]} What all these moves have in common. */
function shared(moves) {
  const [first, ...others] = moves.map((move) => known.get(move) ?? []);
  return first.filter((one) => others.every((own) => own.some((other) => other.text === one.text)));
}

/** @type {(element: HTMLElement, moves: string[], hasCards: boolean) => void} */
function show(element, moves, hasCards) {
  const all = shared(moves);
  const isPartial = all.length > 0 && moves.some((move) => (known.get(move)?.length ?? 0) > all.length);
  const lines = all.map((one) => html("span", { class: one.is_sequel && "sequel" }, one.text));
  const cards = hasCards ? all.flatMap((one) => one.things).map(elementOf) : [];
  fill(element, lines, isPartial && html("span", { class: "sequel" }, "more, by what you pick next"), cards.length > 0 && html("div", {}, cards));
}

/** One request at a time, for the smallest groups of moves first. */
async function askForMore() {
  for (const [element, { moves, hasCards }] of waiting) {
    const isReady = moves.every((move) => known.has(move));
    if (isReady) show(element, moves, hasCards);
    if (isReady || !element.isConnected) waiting.delete(element);
  }
  if (isAsking || !waiting.size) return;
  const groups = [...waiting.values()].map((one) => one.moves).sort((one, other) => one.length - other.length);
  const moves = [...new Set(groups.flat())].filter((move) => !known.has(move)).slice(0, MOST_AT_ONCE);
  const own = known;
  isAsking = true;
  const answer = await ask({ about: "moves", moves });
  isAsking = false;
  for (const move of moves) own.set(move, answer?.previews?.[move] ?? []);
  askForMore();
}

/** @type {(moves: string[][], hasCards?: boolean) => HTMLElement} An element that says what all of these moves do. */
export function consequences(moves, hasCards = true) {
  const element = html("span", { class: "effects" });
  const texts = moves.map((move) => move.join(" "));
  if (!texts.length || texts.length > MOST_AT_ONCE) return element;
  waiting.set(element, { moves: texts, hasCards });
  queueMicrotask(askForMore);
  return element;
}
