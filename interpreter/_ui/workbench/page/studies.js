// The rule tests, and the forms that start a study.
import { flushCard } from "./card_form.js";
import { flushEdits, lineLabel, showLines } from "./files.js";
import { enqueue } from "./table/server.js";
import { byId, fill, html, link } from "./table/dom.js";

let isAsked = false;

/** @param {Snapshot["tests"]} tests They are run whenever their tab is open and the rules have changed. */
export function drawTests(tests) {
  if (!tests) {
    if (document.body.dataset.tab === "tests" && !isAsked) enqueue("run_tests");
    isAsked = document.body.dataset.tab === "tests";
    fill(byId("tests"), html("p", {}, "Running the tests…"));
    return;
  }
  isAsked = false;
  const failed = tests.filter((test) => test.diagnostics.length);
  const items = [...failed, ...tests.filter((test) => !test.diagnostics.length)].map((test) => {
    const mistakes = test.diagnostics.map((one) => html("div", {}, link(lineLabel(one), () => showLines([one])), ` ${one.message}`));
    return html("li", { class: mistakes.length ? "failed" : "passed" }, link(test.name, () => showLines([test])), mistakes);
  });
  const summary = tests.length ? `${tests.length - failed.length} passed, ${failed.length} failed` : "This game has no rule tests beside it, or in a `tests` folder.";
  fill(byId("tests"), html("p", {}, html("b", {}, summary)), html("ul", {}, items));
}

/** @type {(id: string, handle: (data: FormData) => void) => void} */
export function onSubmit(id, handle) {
  byId(id).addEventListener("submit", (/** @type {Event} */ event) => {
    event.preventDefault();
    flushEdits();
    flushCard();
    handle(new FormData(byId(id)));
  });
}

onSubmit("comparison", (data) => enqueue("compare", { games: Number(data.get("games")), bot: data.get("bot"), base: data.get("base") }));
onSubmit("balance", (data) => enqueue("balance", { seconds: Math.round(60 * Number(data.get("minutes"))) }));
