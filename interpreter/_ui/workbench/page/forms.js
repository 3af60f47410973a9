// The parameters.
import { enqueue } from "./table/server.js";
import { byId, fill, html, link } from "./table/dom.js";

/** @type {(values: (string | number)[], chosen?: unknown) => HTMLElement[]} */
export const options = (values, chosen) => values.map((value) => html("option", { selected: value === chosen }, value));

/** @type {(input: any) => string | boolean} */
const valueOf = (input) => (input.type === "checkbox" ? input.checked : input.value);

/** @type {(one: Setting) => HTMLElement} */
function field(one) {
  if (typeof one.value === "boolean") return html("input", { name: one.name, type: "checkbox", checked: one.value });
  return html("input", { name: one.name, type: typeof one.value === "number" ? "number" : "text", value: one.value, min: one.min, max: one.max });
}

/** @param {Setting[]} params The fields are kept, not made anew, so that the one being typed in keeps its selection. */
export function drawParams(params) {
  const panel = byId("params");
  const key = JSON.stringify(params.map((one) => [one.name, one.doc, typeof one.value, one.min, one.max]));
  if (panel.dataset.key !== key) {
    panel.dataset.key = key;
    const rows = params.map((one) => {
      const label = html("label", {}, html("span", {}, html("b", {}, one.name), html("small", {}, one.doc)), field(one));
      return html("div", {}, label, link("reset", () => enqueue("set", { values: { [one.name]: null } })));
    });
    fill(panel, rows, !rows.length && html("p", {}, "This game has no parameters."));
  }
  params.forEach((one, at) => {
    const input = panel.children[at].querySelector("input");
    panel.children[at].querySelector("button").hidden = !one.is_set;
    if (input.type === "checkbox") input.checked = one.value;
    else if (input.value !== String(one.value) && (input !== document.activeElement || !input.dataset.typed)) input.value = one.value;
  });
}

byId("params").addEventListener("input", (/** @type {any} */ { target }) => (target.dataset.typed = "yes"));
byId("params").addEventListener("change", (/** @type {any} */ { target }) => {
  delete target.dataset.typed;
  enqueue("set", { values: { [target.name]: valueOf(target) } });
});
