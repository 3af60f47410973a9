// Puts the table together, and turns clicks and keys into a move.
import { closeAbout, lookUp } from "./about.js";
import { board } from "./boards.js";
import { button, byId, svgOf, fill, html } from "./dom.js";
import { ending } from "./ending.js";
import { addGlances } from "./glance.js";
import { setCardHook, showGuide } from "./guide.js";
import { lately, logButton } from "./log.js";
import { PartialMove } from "./partial_move.js";
import { consequences, forgetPreviews } from "./previews.js";
import { confirmation, picked, question, tileInHand } from "./prompt.js";
import { firstPick, markTargets, placeNamed, targetOf } from "./targets.js";
import { disc, entries, holding, coloured, textLines } from "./things.js";

/**
 * @typedef {object} TableHooks What the page round the table adds.
 * @property {(move: string, table: any) => void} move
 * @property {(table: any) => any} status For the prompt, while the viewer has no move.
 * @property {(table: any) => any} [afterPrompt]
 * @property {(kind: string, design: string) => any} [aboutCard] For beside a card that is looked up.
 */

const PIXELS_ABOVE_A_TARGET = 30;
const PIXELS_OF_A_TIP = 350;
const tip = html("div", { id: "tip" });
/** @type {TableHooks} */
let hooks;
/** @type {PartialMove} */
let partial;
/** @type {Map<Element, Choosing>} */
let targets = new Map();
/** @type {Choosing | null} What a finger has tapped, and not yet confirmed. */
let selected = null;
/** @type {Element[]} */
let kept = [];
let usesKeyboard = false;
let usesTouch = false;

/** @type {(holdings: HTMLElement[]) => HTMLElement[]} The cards in play come last, next to those of the next seat. */
function lines(holdings) {
  const lineOf = (/** @type {Element} */ one) => (one.matches(".flat, details") ? 0 : one.matches(".secret") ? 1 : 2);
  const groups = [0, 1, 2].map((line) => holdings.filter((one) => lineOf(one) === line));
  return groups.filter((group) => group.length).map((group) => html("div", { class: "holdings" }, group));
}

/** @type {(one: Seat, table: Table) => HTMLElement} */
function seat(one, table) {
  const isYou = one.seat === table.viewer;
  const status = one.status ?? (one.seat === table.player ? "to move" : "");
  const unit = `${table.score_label || (one.score === 1 ? "point" : "points")}${one.is_score_partial ? " showing" : ""}`;
  const score = one.score != null && html("span", { class: "score" }, `${one.score} `, html("small", {}, unit));
  const head = html("h2", { "data-name": one.name }, disc(one), one.label, html("small", {}, isYou ? "you" : one.player), status && html("em", {}, status), score);
  const rows = one.rows.map((row) => html("div", { class: "row", "data-name": row.name }, holding({ ...row.held, label: row.label }, []), isYou && textLines(row.face?.lines ?? [], "small")));
  const own = [rows.length > 0 && html("div", { class: "rows" }, rows), one.boards.map(svgOf)];
  const style = ["seat", isYou && "you", status === "to move" && "active"].filter(Boolean).join(" ");
  const holdings = lines(one.holdings.map((held) => holding(held, table.seats, one.name)));
  return coloured(html("section", { class: style, "data-seat": one.seat }, head, holdings.slice(0, 1), html("div", { class: "own" }, own), holdings.slice(1)), one);
}

/** @type {(one: TableDrawing["panels"][0][0]) => HTMLElement} */
function panel(one) {
  const holdings = one.holdings.map((held) => holding(held, [], one.name));
  const markers = html("div", {}, one.markers.map(disc));
  const text = one.face ? [textLines(one.face.lines, "small"), entries([...one.face.cost, ...one.face.tags, ...one.face.gives])] : one.doc && html("small", {}, one.doc);
  return html("div", { class: "panel", "data-name": one.name }, html("strong", {}, one.label), text, markers, holdings);
}

/** @param {Table} table */
function drawThings(table) {
  const seats = [...table.seats].sort((a, b) => Number(b.seat === table.viewer) - Number(a.seat === table.viewer));
  fill(byId("boards"), table.boards.map(board));
  fill(byId("panels"), table.panels.flat().map(panel));
  const common = fill(byId("common"), lines(table.common.map((held) => holding(held, table.seats))));
  const panels = seats.map((one) => seat(one, table));
  const isCrowded = table.boards.length > 0 && table.panels.length > 0;
  if (!isCrowded) byId("center").append(common);
  fill(byId("seats"), panels[0], isCrowded && common, panels.slice(1));
  fill(byId("ending"), ending(table));
}

/** @type {(choosing: Choosing, from?: PartialMove) => PartialMove} The move after this pick and those that it forces. */
function after(choosing, from = partial) {
  const next = from.after(choosing);
  const isAPlace = (/** @type {string | undefined} */ word) => Boolean(placeNamed(byId("middle"), word));
  const awaitsATurn = isAPlace(next.words.at(-1)) && tileInHand(next.table);
  if (!awaitsATurn) next.pickForcedWords(isAPlace);
  return next;
}

const picks = {
  /** @param {Choosing} choosing */
  pick(choosing) {
    partial = after(choosing);
    const { table, whole } = partial;
    if (whole) {
      partial = new PartialMove({ ...table, moves: [], options: {} });
      hooks.move(whole, table);
    }
    begin();
  },
  /** @param {Choosing} choosing By a button. A finger is first shown where on the board the thing lies. */
  press(choosing) {
    const place = placeNamed(byId("middle"), choosing.words[0]);
    if (usesTouch && place && picks.isFinal(choosing)) select(choosing, place);
    else picks.pick(choosing);
  },
  isFinal: (/** @type {Choosing} */ choosing) => Boolean(after(choosing).whole),
  startOver() {
    partial = new PartialMove(partial.table);
    begin();
  },
};

/** Draws a new question, or a new step of it. */
function begin() {
  selected = null;
  closeAbout();
  draw();
  const isAboutTheHand = !targets.size && partial.table.moves.length > 0 && !partial.table.boards.length;
  keepInView(isAboutTheHand ? [...byId("seats").querySelectorAll(".you .secret:not(.flat, details)")] : [...targets.keys()]);
}

function draw() {
  const { table } = partial;
  drawThings(table);
  fill(tip);
  targets = markTargets(byId("middle"), partial);
  drawPrompt();
  const first = byId("table").querySelector(".choice, .target");
  if (usesKeyboard && document.activeElement === document.body) first?.focus({ preventScroll: true });
}

/** @type {(one: Choosing | null, other: Choosing | null) => boolean} */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function drawPrompt() {
  const { table } = partial;
  const choosing = selected;
  const clickable = new Set([...targets.values()].flatMap((one) => one.words.slice(0, 1)));
  for (const [element, own] of targets) element.classList.toggle("picked", isSame(own, choosing));
  let asked = table.moves.length ? null : hooks.status(table);
  if (choosing) asked = confirmation(after(choosing), () => picks.pick(choosing), begin);
  else if (table.moves.length) asked = question(partial, clickable, picks);
  const verdict = table.verdict && html("b", { id: "verdict" }, table.verdict);
  const glance = table.moves.length > 0 && html("div", { id: "glance" });
  fill(byId("prompt"), glance, !partial.hasBegun && !choosing && lately(table), verdict, table.notices.map((text) => html("div", { class: "notice" }, text)), asked, hooks.afterPrompt?.(table));
}

/** @param {Element[]} elements They stay in view while the prompt fills, until the player scrolls. */
function keepInView(elements) {
  kept = elements.filter((one) => one.isConnected);
  const top = byId("table").getBoundingClientRect().top;
  const bottom = byId("prompt").getBoundingClientRect().top;
  const boxes = kept.map((one) => (one.closest(".board") ?? one).getBoundingClientRect());
  if (!boxes.every((box) => box.top >= top && box.bottom <= bottom)) {
    const first = Math.min(...boxes.map((box) => box.top)) - PIXELS_ABOVE_A_TARGET;
    const last = Math.max(...boxes.map((box) => box.bottom)) + PIXELS_ABOVE_A_TARGET / 3;
    byId("table").scrollTop += first < top || last - first > bottom - top ? first - top : last - bottom;
  }
  // In the next frame, since this may be running because the prompt has just changed its size.
  requestAnimationFrame(() => partial && addGlances(partial.table, (pile) => keepInView([pile])));
}

/** @type {(table: Table, pageHooks: TableHooks) => void} */
export function drawTable(table, pageHooks) {
  const before = partial;
  hooks = pageHooks;
  setCardHook(hooks.aboutCard);
  forgetPreviews();
  partial = new PartialMove(table);
  const isSameViewer = before?.table.viewer === table.viewer;
  if (isSameViewer && before.table.moves.join() === table.moves.join()) {
    partial.option = before.option;
    partial.words = before.words;
    draw();
    keepInView([]);
  } else begin();
  if (table.verdict && !before?.table.verdict) byId("table").scrollTop = 0;
}

/** @param {Choosing} choosing A finger cannot hover, and a click may force more than it names, such as how to pay. */
function needsConfirming(choosing) {
  const next = after(choosing);
  return Boolean(next.whole) && (usesTouch || next.words.length > partial.words.length + choosing.words.length);
}

/** @type {(choosing: Choosing, target: Element) => void} Marks it, and asks to confirm. */
function select(choosing, target) {
  selected = choosing;
  closeAbout();
  drawPrompt();
  pointOut(choosing.words);
  keepInView([target]);
}

/** @param {MouseEvent} event */
function onClick(event) {
  const target = targetOf(event);
  const choosing = target && targets.get(target);
  const fresh = new PartialMove(partial.table);
  const instead = !choosing && partial.words.length === 1 && firstPick(/** @type {Element} */ (event.target), fresh);
  if (instead && instead.words[0] !== partial.words[0] && !after(instead, fresh).whole) {
    partial = fresh; // a change of mind
    picks.pick(instead);
  } else if (!choosing) {
    if (!(/** @type {Element} */ (event.target).closest("summary, button"))) lookUp(/** @type {Element} */ (event.target), partial, hooks.aboutCard);
  } else if (event.isTrusted && needsConfirming(choosing) && !isSame(choosing, selected)) {
    select(choosing, target);
  } else picks.pick(choosing);
}

/** @param {Element | null} target Beside a target that the mouse or the keyboard is on, says what it would do. */
function showTip(target) {
  const choosing = target && targets.get(target);
  if (!choosing) return void fill(tip);
  const next = after(choosing);
  const help = next.whole && partial.table.options[next.fitting()[0][0]].help;
  const terms = [help, ...(partial.table.words[choosing.words.at(-1) ?? ""]?.terms ?? [])].map((text) => text && html("small", {}, text));
  const box = target.getBoundingClientRect();
  fill(tip, html("b", {}, picked(next)), consequences(next.fitting(), false), terms, html("small", {}, next.whole && !needsConfirming(choosing) ? "A click makes this move." : "A click only picks it."));
  const isHigh = box.top < innerHeight / 3;
  tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - PIXELS_OF_A_TIP))}px`;
  tip.style.top = isHigh ? `${box.bottom + 6}px` : "";
  tip.style.bottom = isHigh ? "" : `${innerHeight - box.top + 6}px`;
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  usesKeyboard = true;
  const target = /** @type {Element} */ (event.target);
  const stops = [...byId("table").querySelectorAll(".choice, .target")];
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape") picks.startOver();
  else if (["Enter", " "].includes(event.key) && target.matches(".target")) target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  else if (step && !event.altKey && stops.length) stops.at((stops.indexOf(target) + step) % stops.length).focus();
  else return;
  event.preventDefault();
}

/** @param {PointerEvent} event A card that names places, as a ticket does, points them out. So does a place's button. */
function onHover(event) {
  if (event.pointerType === "mouse") showTip(/** @type {Element} */ (event.target).closest(".target"));
  const pointer = /** @type {Element} */ (event.target).closest("[data-names], [data-word], .target");
  const { names, word, name } = /** @type {HTMLElement | null} */ (pointer)?.dataset ?? {};
  pointOut(names?.split(" ") ?? selected?.words ?? [word ?? name ?? ""]);
}

/** @param {string[]} names Places on the boards. A part of a tile comes with its whole region. */
function pointOut(names) {
  const all = names.flatMap((name) => partial?.table.words[name]?.region ?? name);
  for (const place of byId("boards").querySelectorAll("[data-name]")) place.classList.toggle("named", all.includes(place.dataset.name));
}

addEventListener("pointerdown", (event) => {
  usesKeyboard = false;
  usesTouch = event.pointerType !== "mouse";
});
byId("table").addEventListener("keydown", onKey);
byId("table").addEventListener("pointerover", onHover);
byId("middle").addEventListener("click", onClick);
byId("middle").addEventListener("focusin", (/** @type {any} */ event) => usesKeyboard && showTip(event.target));
byId("middle").addEventListener("pointerleave", () => showTip(null));
for (const type of ["wheel", "touchmove"]) byId("middle").addEventListener(type, () => (kept = []), { passive: true });
new ResizeObserver(() => keepInView(kept)).observe(byId("prompt"));
document.body.append(tip);
document.querySelector("header nav")?.prepend(button("How to play", () => showGuide(), { id: "guide-button" }), logButton);
