// The rule tests, Compare and Balance.
import { flushEdits, placeOf, showLines } from "./editor.js";
import { act } from "./server.js";
import { byId, fill, html, link } from "./table/dom.js";

/** @param {Lab | null} lab */
export function drawLab(lab) {
  const key = JSON.stringify(lab);
  if (!lab || byId("progress").dataset.key === key) return;
  byId("progress").dataset.key = key;
  const stop = () => act("stop_comparing");
  const bar = html("div", { class: "bar" }, html("progress", { max: lab.games, value: lab.done }), lab.doing, html("button", { onpointerdown: stop, onclick: stop }, "Stop"));
  const stale = lab.stale && "The rules have changed since. These results are out of date.";
  fill(
    byId("progress"),
    html("p", {}, html("b", {}, lab.title)),
    lab.running && bar,
    [stale, lab.problem, ...lab.warnings].filter(Boolean).map((text) => html("p", { class: "problem" }, text)),
    lab.ready && html("a", { href: "report", target: "_blank", id: "report" }, "Open the full report"),
    lab.findings.map((text) => html("p", { class: lab.stale && "stale" }, text)),
  );
}

let isAsked = false;

/** @param {Snapshot["tests"]} tests They are run whenever their tab is open and the rules have changed. */
export function drawTests(tests) {
  if (!tests) {
    if (document.body.dataset.tab === "tests" && !isAsked) act("test");
    isAsked = document.body.dataset.tab === "tests";
    fill(byId("tests"), html("p", {}, "Running the tests…"));
    return;
  }
  isAsked = false;
  const failed = tests.filter((test) => test.diagnostics.length);
  const items = [...failed, ...tests.filter((test) => !test.diagnostics.length)].map((test) => {
    const mistakes = test.diagnostics.map((one) => html("div", {}, link(placeOf(one), () => showLines([one])), ` ${one.message}`));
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
    handle(new FormData(byId(id)));
  });
}

onSubmit("lab", (data) => act("compare", { games: Number(data.get("games")), bot: data.get("bot"), base: data.get("base") }));
onSubmit("balance", (data) => act("balance", { seconds: Math.round(60 * Number(data.get("minutes"))) }));
