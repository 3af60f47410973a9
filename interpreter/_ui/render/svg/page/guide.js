// "How to play": what the game is, how it is won, how a turn goes, and every card.
import { button, fill, html } from "./dom.js";
import { ask } from "./server.js";
import { elementOf, textLines } from "./things.js";

const dialog = /** @type {HTMLDialogElement} */ (html("dialog", { id: "guide", "aria-label": "How to play" }));
document.body.append(dialog);
dialog.addEventListener("keydown", (event) => event.stopPropagation());
/** @type {((kind: string, design: string) => any) | undefined} */
let aboutCard;

/** @param {((kind: string, design: string) => any) | undefined} hook What the page adds under each card. */
export function setCardHook(hook) {
  aboutCard = hook;
}

export const closeGuide = () => dialog.close();

function legend() {
  const lines = [
    "What has a dashed outline can be picked. Tap anything else to see it in full, and why it cannot be picked.",
    "A button makes its move at once, or asks to confirm a place on a board. One with › only leads to more picks, and you can still start over.",
    "Tap a score to see what it is made of.",
    "A blue outline marks what has changed since your last move.",
    "A number in purple is the one that holds now, in place of the printed one.",
  ];
  return [html("h3", {}, "On the screen"), lines.map((line) => html("p", {}, line))];
}

/** @type {(guide: Guide) => any[]} */
function rules(guide) {
  const sections = guide.sections.map((one) => [html("h3", {}, one.heading), textLines(one.lines, "p")]);
  const lists = guide.lists.map((one) => {
    const rows = one.rows.map((row) => [html("dt", {}, row.label), html("dd", {}, textLines(row.lines, "div"))]);
    return [html("h3", {}, one.heading), html("dl", {}, rows)];
  });
  return [html("div", { class: "lead" }, textLines(guide.doc, "p")), sections, legend(), lists, html("p", {}, html("small", {}, guide.credit))];
}

/** @type {(guide: Guide) => any[]} */
function everyRule(guide) {
  /** @param {[number, string]} line */
  function indented([depth, text]) {
    const element = html("p", { class: "rule" }, text);
    element.style.marginLeft = `${depth}em`;
    return element;
  }
  const note = html("p", {}, html("small", {}, "Exactly what the game does, step by step. A name in quotes, or before brackets, has its own heading below. The cards' texts come on top."));
  return [note, guide.rules.map((one) => [html("h3", {}, one.heading), one.lines.map(indented)])];
}

/** @type {(guide: Guide) => any[]} */
function cards(guide) {
  const decks = guide.decks.map((deck) => {
    const things = deck.things.map((one) => html("div", {}, elementOf(one), one.face && aboutCard?.(one.face.kind, one.face.name)));
    return html("section", {}, html("h3", {}, deck.heading), html("div", { class: "deck" }, things));
  });
  /** @param {{target: HTMLInputElement}} event */
  function oninput({ target }) {
    const words = target.value.toLowerCase().split(" ");
    for (const deck of decks) {
      const things = /** @type {HTMLElement[]} */ ([...deck.querySelectorAll(".deck > div")]);
      for (const one of things) {
        const text = `${one.firstElementChild?.textContent} ${one.firstElementChild?.getAttribute("title")}`.toLowerCase();
        one.hidden = !words.every((word) => text.includes(word));
      }
      deck.hidden = things.every((one) => one.hidden);
    }
  }
  return [html("input", { type: "search", placeholder: "Search the cards", "aria-label": "Search the cards", oninput }), decks];
}

/** @param {HTMLElement} [footer] It takes the place of the "Close" button. */
export async function showGuide(footer) {
  const head = html("header", {}, html("h2", {}, "How to play"));
  const body = html("div", { class: "pages", tabindex: "0", autofocus: true }, "…");
  fill(dialog, head, body, html("footer", {}, footer ?? button("Close", closeGuide, { class: "primary" })));
  if (!dialog.open) dialog.showModal();
  /** @type {Guide | null} */
  const guide = await ask({ about: "guide" });
  if (!guide?.title) return void fill(body, "The rules cannot be fetched now. Try again in a moment.");
  const pages = { "How to play": rules, ...(guide.decks.length ? { Cards: cards } : {}), "Every rule": everyRule };
  const tabs = Object.entries(pages).map(([label, page]) => button(label, () => turnTo(label, page)));
  /** @type {(label: string, page: typeof rules) => void} */
  function turnTo(label, page) {
    for (const tab of tabs) tab.setAttribute("aria-pressed", String(tab.textContent === label));
    fill(body, guide && page(guide)).scrollTop = 0;
  }
  fill(head, html("h2", {}, guide.title), tabs);
  turnTo("How to play", rules);
}
