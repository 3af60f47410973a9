// The parameters, and the dialog for a card's fields.
import { showLines } from "./editor.js";
import { TAB, act } from "./server.js";
import { byId, fill, html, link } from "./table/dom.js";

let opened = -1;

/** @type {(values: (string | number)[], chosen?: unknown) => HTMLElement[]} */
export const options = (values, chosen) => values.map((value) => html("option", { selected: value === chosen }, value));

/** @type {(input: any) => string | boolean} */
const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);

/** @type {(one: Setting) => HTMLElement} */
function field(one) {
  if (one.choices) return html("select", { name: one.name }, options(one.choices, one.value));
  if (typeof one.value === "boolean") return html("input", { name: one.name, type: "checkbox", checked: one.value });
  return html("input", { name: one.name, type: typeof one.value === "number" ? "number" : "text", value: one.value, min: one.min, max: one.max });
}

/** @param {Setting[]} params The fields are kept, not made anew, so that the one being typed in keeps its selection. */
export function drawParams(params) {
  const panel = byId("params"), key = JSON.stringify(params.map((one) => [one.name, one.doc, typeof one.value, one.min, one.max]));
  if (panel.dataset.key !== key) {
    panel.dataset.key = key;
    const rows = params.map((one) => {
      const label = html("label", {}, html("span", {}, html("b", {}, one.name), html("small", {}, one.doc)), field(one));
      return html("div", {}, label, link("reset", () => act("set", { name: one.name, value: null })));
    });
    fill(panel, rows, html("p", {}, html("small", {}, !rows.length && "This game has no parameters. ", "Click a card on the table, or its ✎, to change its fields.")));
  }
  params.forEach((one, at) => {
    const input = panel.children[at].querySelector("input");
    panel.children[at].querySelector("button").hidden = !one.is_set;
    if (input.type === "checkbox") input.checked = one.value;
    else if (input.value !== String(one.value) && (input !== document.activeElement || !input.dataset.typed)) input.value = one.value;
  });
}

/** @param {Snapshot["form"]} form */
export function drawItem(form) {
  if (!form || form.tab !== TAB || form.number === opened) return;
  opened = form.number;
  const dialog = byId("item");
  const showInRules = () => {
    dialog.close();
    showLines([form]);
  };
  fill(byId("fields"), html("h2", {}, form.title), form.fields.map((one) => html("label", {}, one.label, field(one))), link("Show it in the rules", showInRules));
  dialog.onclose = () => {
    const inputs = [...dialog.querySelectorAll("[name]")];
    const changed = inputs.filter((input, at) => String(valueOf(input)) !== String(form.fields[at].value));
    if (dialog.returnValue && changed.length) act("set", { values: Object.fromEntries(changed.map((input) => [input.name, valueOf(input)])) });
  };
  dialog.returnValue = "";
  dialog.showModal();
}

/** @param {Element} card */
const openItem = (card) => act("open_item", { kind: card.getAttribute("data-kind"), name: card.getAttribute("data-design") });

byId("params").addEventListener("input", (/** @type {any} */ { target }) => (target.dataset.typed = "yes"));
byId("params").addEventListener("change", (/** @type {any} */ { target }) => {
  delete target.dataset.typed;
  act("set", { name: target.name, value: valueOf(target) });
});
byId("middle").addEventListener("click", (/** @type {any} */ { target }) => {
  const card = target.closest(".card:not(.playing)");
  if (card) openItem(card);
});
// A click on a card that a move can name makes the move, so such a card gets a pencil.
byId("middle").addEventListener("pointerover", (/** @type {any} */ { target }) => {
  const card = target.closest(".card.target:not(.playing)");
  /** @param {Event} event */
  const onclick = (event) => {
    event.stopPropagation();
    openItem(card);
  };
  if (card && !card.querySelector(".pencil")) card.append(html("button", { class: "pencil", title: "Change its fields", onclick }, "✎"));
});
