// The form for one card. Each change is sent as it is typed, and the answer brings the card's mistakes.
import { flushEdits, showLines } from "./files.js";
import { button, byId, fill, html, link } from "./table/dom.js";
import { words } from "./words.js";
import { TAB, enqueue } from "./table/server.js";
import { elementOf } from "./table/things.js";

const MILLISECONDS_BEFORE_SENDING = 350;
const form = byId("card-form");
/** The card and the fields that the form was made for. It is kept while they stay, so that typing goes on. */
let madeFor = "";
/** @type {{timer: number, send: () => void} | null} */
let unsent = null;
let editsSent = 0;
let isAwaitingEdits = false;

/** @type {(value: CardValue, field?: CardField) => string} */
export function inWords(value, field) {
  const label = (/** @type {string} */ name) => field?.choices.find((choice) => choice[0] === name)?.[1] ?? name;
  if (field?.control === "truth") return value === "true" ? "yes" : "no";
  if (typeof value === "string") return label(value) || "nothing";
  const parts = Array.isArray(value) ? value.map(label) : Object.entries(value).map(([name, count]) => `${count} ${label(name)}`);
  return parts.join(", ") || "nothing";
}

/** @param {CardField} field */
function controls({ key, label, control, choices, is_count }) {
  const own = { name: key, "aria-label": label };
  if (control === "text") return html("textarea", { ...own, rows: 3, dir: "auto" });
  if (control === "choice") return html("select", own, choices.map(([name, title]) => html("option", { value: name }, title)));
  if (control === "truth") return html("input", { ...own, type: "checkbox" });
  if (control === "number") return html("input", { ...own, type: "number", required: true, min: is_count && 0, placeholder: is_count && "by rule" });
  if (control === "line" || control === "list") return html("input", { ...own, placeholder: control === "list" && "with commas between" });
  const type = control === "counts" ? { type: "number", min: 0, placeholder: 0 } : { type: "checkbox" };
  return choices.map(([name, title]) => html("label", {}, html("input", { ...type, name: `${key}.${name}`, "data-entry": name }), title));
}

/** @type {(row: Element) => any[]} */
const inputsOf = (row) => [...row.querySelectorAll("input, select, textarea")];

/** @type {(field: CardField, inputs: any[]) => CardValue} */
function valueIn({ control }, inputs) {
  if (control === "counts") return Object.fromEntries(inputs.map((input) => [input.dataset.entry, input.value]));
  if (control === "members") return inputs.filter((input) => input.checked).map((input) => input.dataset.entry);
  if (control === "truth") return String(inputs[0].checked);
  if (control !== "list") return inputs[0].value;
  const entries = /** @type {string} */ (inputs[0].value).split(",").map((entry) => entry.trim());
  return entries.filter(Boolean).flatMap((entry) => {
    const counted = /^(\d{1,3}) +(.+)/.exec(entry);
    return counted ? Array(Number(counted[1])).fill(counted[2]) : [entry];
  });
}

/** @type {(field: CardField, input: any, value: any) => void} */
function show({ control }, input, value) {
  const { entry } = input.dataset;
  if (input.type === "checkbox") input.checked = entry ? value.includes(entry) : value === "true";
  else if (control === "list") input.value = inWords(value).replace(/^nothing$/, "");
  else input.value = entry ? (value[entry] ?? "") : value;
}

/** Sends what has been typed. Gives whether there was any. */
export function flushCard() {
  const pending = unsent;
  unsent = null;
  clearTimeout(pending?.timer);
  pending?.send();
  return pending !== null;
}

/** @param {Snapshot} state */
export function noteEditsDone({ card_edits_done }) {
  isAwaitingEdits = (card_edits_done[TAB] ?? editsSent) < editsSent;
}

/** @type {(kind: CardKind, card: ListedCard, key: string, value: CardValue) => void} */
function send(kind, card, key, value) {
  flushEdits();
  editsSent += 1;
  isAwaitingEdits = true;
  enqueue("edit_card", { kind: kind.name, name: card.name, key, value, number: editsSent });
}

/** @type {(kind: CardKind, card: ListedCard, field: CardField) => HTMLElement} */
function fieldRow(kind, card, field) {
  const row = html("div", { class: `field ${field.control}`, "data-key": field.key }, html("b", {}, field.label), html("div", {}, controls(field)), html("div", { class: "about" }));
  row.addEventListener("input", () => {
    clearTimeout(unsent?.timer);
    const isValid = inputsOf(row).every((input) => input.checkValidity());
    const value = valueIn(field, inputsOf(row));
    // Half a name is no value, so a list waits until it is left.
    const timer = field.control === "list" ? 0 : setTimeout(flushCard, MILLISECONDS_BEFORE_SENDING);
    unsent = isValid ? { timer, send: () => send(kind, card, field.key, value) } : null;
  });
  row.addEventListener("change", flushCard);
  return row;
}

/** @param {ListedCard["mistakes"][0]} one */
const mistake = (one) => html("p", { class: "problem", role: "alert" }, words(`${one.message[0].toUpperCase()}${one.message.slice(1)}. `), html("small", {}, words(one.hint)));

/** @type {(kind: CardKind, card: ListedCard, field: CardField) => any[]} What there is to say below a field. */
function about(kind, card, field) {
  const { value, saved, in_sheet, has_sheet_changed, file } = card.values[field.key];
  const setter = (/** @type {CardValue} */ wanted) => () => send(kind, card, field.key, wanted);
  const mistakes = card.mistakes.filter((one) => one.key === field.key).map(mistake);
  if (in_sheet !== undefined && has_sheet_changed) {
    const text = html("p", { class: "problem" }, `The sheet has changed, and now has “${inWords(in_sheet, field)}”`);
    return [text, button("Use the sheet's", setter(in_sheet)), " ", button("Keep my value", setter(value)), mistakes];
  }
  if (in_sheet !== undefined) {
    return [mistakes, html("small", {}, `Set in ${file}. The sheet has “${inWords(in_sheet, field)}” `), link("Use the sheet's", setter(in_sheet))];
  }
  return [mistakes, saved !== undefined && [html("small", {}, `Unsaved, for ${file}. It was “${inWords(saved, field)}” `), link("Undo", setter(saved))]];
}

/** @type {(kind: CardKind, card: ListedCard) => any[]} */
function heading(kind, card) {
  const { where, face } = card;
  const place = where.is_a_row ? html("small", {}, `${where.file.split(/[\\/]/).at(-1)}, row ${where.line}`) : link("Show it in the rules", () => showLines([where]));
  const remove = card.is_new && link("Remove this new card", () => enqueue("discard_card", { kind: kind.name, name: card.name }));
  const others = card.mistakes.filter((one) => !(one.key in card.values)).map(mistake);
  const drawn = face && elementOf({ name: card.name, label: card.title, count: 1, face });
  return [drawn, html("div", {}, html("h2", {}, card.title), place, remove, others)];
}

/** @type {(kind: CardKind | undefined, card: ListedCard | undefined) => void} */
export function drawCardForm(kind, card) {
  const key = JSON.stringify([kind?.name, card?.name, kind?.fields.map((field) => [field.key, field.control, field.choices])]);
  const isNew = key !== madeFor;
  madeFor = key;
  if (!kind || !card) {
    fill(form, html("p", {}, html("small", {}, "Choose a card to change it.")));
    return;
  }
  if (isNew) fill(form, html("div", { class: "heading" }), kind.fields.map((field) => fieldRow(kind, card, field)));
  fill(form.firstElementChild, heading(kind, card));
  kind.fields.forEach((field, at) => {
    const row = form.children[at + 1];
    const { value, saved, in_sheet } = card.values[field.key];
    row.classList.toggle("changed", saved !== undefined || in_sheet !== undefined);
    fill(row.lastElementChild, about(kind, card, field));
    if (!isNew && (unsent || isAwaitingEdits)) return;
    for (const input of inputsOf(row)) if (input !== document.activeElement || !document.hasFocus()) show(field, input, value);
  });
}

form.addEventListener("submit", (/** @type {Event} */ event) => event.preventDefault());
