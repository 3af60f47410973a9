// Tells of something that was clicked and cannot be chosen: what it is, and why not.
import { button, byId, fill, html } from "./dom.js";
import { ask } from "./server.js";

const panel = html("div", { id: "about", role: "status", hidden: true });
byId("prompt").before(panel);

export function closeAbout() {
  panel.hidden = true;
  fill(panel);
}

/** @type {(head: any, words: any, asked: object | null) => Promise<void>} */
async function open(head, words, asked) {
  const answers = html("div", { class: "answers" }, asked && html("small", {}, "…"));
  const close = button("×", closeAbout, { class: "close", "aria-label": "Close" });
  fill(panel, head, html("div", { class: "words" }, words, answers), close).hidden = false;
  panel.style.bottom = `${byId("prompt").offsetHeight}px`;
  /** @type {{reasons?: {move: string, text: string}[], notes?: {label: string, text: string}[]} | null} */
  const answer = asked && (await ask(asked));
  const reasons = answer?.reasons?.map((one) => html("p", { class: "refusal" }, html("b", {}, `Cannot ${one.move}: `), one.text));
  const notes = answer?.notes?.map((one) => html("p", {}, html("b", {}, `${one.label}: `), one.text));
  fill(answers, reasons, notes);
}

/** @type {(option: {name: string, label: string}, thing?: string) => void} */
export function explainOption({ name, label }, thing) {
  open(null, html("b", {}, `“${label}” is not on offer now.`), { about: thing ? "thing" : "option", option: name, name: thing });
}

/**
 * @param {Element} clicked
 * @param {import("./partial_move.js").PartialMove} partial
 * @param {((kind: string, design: string) => any) | undefined} aboutCard
 */
export function lookUp(clicked, partial, aboutCard) {
  const seat = clicked.closest(".score")?.closest(".seat")?.getAttribute("data-seat");
  if (seat) return void open(null, html("b", {}, `${partial.table.seats[Number(seat)].label}: ${clicked.closest(".score")?.textContent}`), { about: "score", seat: Number(seat) });
  const thing = clicked.closest("[data-name]:not(h2)");
  const pile = clicked.closest(".holding");
  const isInACard = Boolean(thing && pile && thing.contains(pile));
  const refused = partial.table.unavailable?.find((one) => one.pile && one.pile === pile?.getAttribute("data-field"));
  const asked = thing && { about: "thing", name: thing.getAttribute("data-name"), option: partial.option, words: partial.words };
  const card = clicked.closest(".card:not(.card .card)");
  if (card) {
    const copy = /** @type {Element} */ (card.cloneNode(true));
    copy.classList.remove("new", "picked");
    const changes = [...card.querySelectorAll("[data-printed]")].map((one) => html("p", {}, `${one.getAttribute("data-printed")}.`));
    const extra = aboutCard?.(card.getAttribute("data-kind") ?? "", card.getAttribute("data-design") ?? "");
    open(copy, [changes, extra], asked);
  } else if (thing && (!pile || isInACard || pile.contains(thing))) {
    const label = thing.getAttribute("aria-label") ?? thing.getAttribute("title") ?? thing.querySelector("strong, .label")?.textContent;
    const tile = thing.matches(".laid") && thing.cloneNode(true);
    open(tile, [html("b", {}, label), pile?.getAttribute("title") && html("p", {}, pile.getAttribute("title"))], asked);
  } else if (refused) explainOption(refused);
  else if (pile?.getAttribute("title")) {
    open(null, [html("b", {}, pile.querySelector(".label")?.textContent), html("p", {}, pile.getAttribute("title"))], null);
  } else closeAbout();
}
