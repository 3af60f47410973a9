// The Cards tab: the list, its search, and adding a card. `card_form.js` edits the one that is chosen.
import { drawCardForm, flushCard, inWords, noteEditsDone } from "./card_form.js";
import { flushEdits } from "./files.js";
import { button, byId, fill, html, notify, showTab } from "./table/dom.js";
import { enqueue } from "./table/server.js";

/** @type {CardListing} */
let listing = { kinds: [], misfits: [] };
let version = -1;
/** @type {{kind: string, name: string} | null} */
let chosen = null;
/** @type {{kind: string, known: Set<string>} | null} While a new card is on its way, to choose it when it comes. */
let adding = null;

/** @param {ListedCard} card */
const needsAttention = (card) => card.mistakes.length > 0 || Object.values(card.values).some((one) => one.has_sheet_changed);

/** @param {string} text Without letter case and accents. */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @type {(kind: CardKind, card: ListedCard) => string} */
function summary(kind, card) {
  const parts = kind.fields.map((field) => {
    const { value } = card.values[field.key];
    const words = inWords(value, field);
    if (["copies", "label"].includes(field.key) || ["nothing", "no", "none", "0"].includes(words)) return "";
    if (field.control === "truth") return field.label;
    return field.control === "text" ? words : `${field.label} ${words}`;
  });
  return parts.filter(Boolean).join(" · ");
}

/** @type {(kind: CardKind, card: ListedCard) => HTMLElement} */
function row(kind, card) {
  const values = Object.values(card.values);
  const marks = [
    needsAttention(card) && html("i", { class: "problem" }, "⚠"),
    (card.is_new || values.some((one) => "saved" in one)) && html("i", {}, "unsaved"),
    values.some((one) => "in_sheet" in one) && html("i", {}, "overrides the sheet"),
  ];
  const copies = card.values.copies.value;
  const head = html("span", {}, html("b", {}, card.title), !["", "1"].includes(String(copies)) && ` ×${copies}`, marks);
  const attributes = { "data-card": card.name, "aria-current": String(chosen?.kind === kind.name && chosen.name === card.name) };
  return button([head, html("small", {}, summary(kind, card))], () => choose(kind.name, card.name), attributes);
}

function drawList() {
  const words = folded(byId("card-search").value).split(/\s+/);
  const groups = listing.kinds.map((kind) => {
    const found = kind.cards.filter((card) => {
      const text = folded(`${kind.label} ${card.name} ${card.title} ${summary(kind, card)}`);
      return words.every((word) => text.includes(word));
    });
    const count = found.length < kind.cards.length ? `${found.length} of ${kind.cards.length}` : found.length;
    return found.length > 0 && [html("h3", {}, `${kind.label} `, html("small", {}, count)), found.map((card) => row(kind, card))];
  });
  const hadFocus = byId("card-list").contains(document.activeElement);
  fill(byId("card-list"), groups.some(Boolean) ? groups : html("p", {}, listing.kinds.length ? "No card has those words." : "This game has no cards."));
  if (hadFocus) byId("card-list").querySelector("[aria-current=true]")?.focus();
}

function drawChosen() {
  const kind = listing.kinds.find((one) => one.name === chosen?.kind);
  drawCardForm(kind, kind?.cards.find((one) => one.name === chosen?.name));
}

/** @type {(kind: string, name: string) => void} */
function choose(kind, name) {
  flushCard();
  chosen = { kind, name };
  drawList();
  drawChosen();
}

/** @type {(kind: string, name: string) => void} */
export function showCard(kind, name) {
  if (!listing.kinds.some((one) => one.name === kind)) return notify("That is part of the board, so change it under Rules.");
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  byId("card-search").value = "";
  showTab("cards");
  choose(kind, name);
  return byId("card-list").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

/** The card that one seat chose may be in its hand. */
export function forgetCard() {
  byId("card-search").value = "";
  choose("", "");
  byId("card-list").scrollTop = 0;
}

function drawMisfits() {
  const items = listing.misfits.map(({ kind, name, values }) => {
    const changes = Object.entries(values).map(([key, value]) => `${key} ${inWords(value)}`);
    const text = `The sheet has changed, and has no place for your unsaved changes to ${name}: ${changes.join("; ")}. `;
    return html("p", {}, text, button("Drop them", () => enqueue("discard_card", { kind, name })));
  });
  fill(byId("misfits"), items);
}

/** @param {Snapshot} state */
export async function drawCards(state) {
  const isNew = state.cards_version !== version;
  if (isNew) {
    listing = await (await fetch("cards")).json();
    version = state.cards_version;
    const count = listing.kinds.flatMap((kind) => kind.cards).filter(needsAttention).length + listing.misfits.length;
    fill(byId("cards-badge"), count > 0 && `⚠ ${count}`);
    byId("add-card").disabled = !listing.kinds.some((kind) => kind.may_add);
    drawMisfits();
    drawList();
  }
  noteEditsDone(state);
  const added = listing.kinds.find((kind) => kind.name === adding?.kind)?.cards.find((card) => !adding?.known.has(card.name));
  if (adding && added) {
    showCard(adding.kind, added.name);
    adding = null;
  } else if (isNew) drawChosen();
}

byId("card-search").addEventListener("input", drawList);
byId("cancel-card").addEventListener("click", () => byId("new-card").close());
byId("add-card").addEventListener("click", () => {
  const form = byId("new-card").querySelector("form");
  const kinds = listing.kinds.filter((kind) => kind.may_add);
  form.reset();
  fill(form.elements.kind, kinds.map((kind) => html("option", { value: kind.name, selected: kind.name === chosen?.kind }, kind.label)));
  byId("new-card").showModal();
});
byId("new-card").addEventListener("submit", (/** @type {any} */ event) => {
  event.preventDefault();
  const kind = event.target.elements.kind.value;
  adding = { kind, known: new Set(listing.kinds.find((one) => one.name === kind)?.cards.map((card) => card.name)) };
  flushEdits();
  flushCard();
  enqueue("add_card", { kind, label: event.target.elements.label.value });
  byId("new-card").close();
});
