// The Balance tab: the study that is running, and those that are kept.
import { flushCard } from "./card_form.js";
import { flushEdits } from "./files.js";
import { words } from "./words.js";
import { mayDropTheGame } from "./new_game.js";
import { button, byId, fill, html, showTab } from "./table/dom.js";
import { enqueue } from "./table/server.js";

/** @type {(heading: string, items: any[]) => any} */
const section = (heading, items) => items.length > 0 && [html("h3", {}, heading), html("ul", {}, items.map((item) => html("li", {}, item)))];

/** @param {Study["answers"][number]} answer */
const told = (answer) => [words(answer.text), " ", answer.standing && html("small", { class: "standing" }, answer.standing)];

/** @type {(action: string, given: object) => void} */
function send(action, given) {
  flushEdits();
  flushCard();
  enqueue(action, given);
}

/** @type {(study: Study, name: string) => void} */
function watch(study, name) {
  if (!mayDropTheGame()) return;
  send("open_example", { study: study.key, name });
  showTab("log");
}

/** @type {(study: Study, isOpen: boolean) => HTMLElement} */
function report(study, isOpen) {
  const urgent = study.answers.filter((one) => one.is_a_warning).map(told);
  const changes = study.changes.map(({ text, set }) => [words(text), " ", set && button("Apply", () => send("apply", { set }), { class: "primary" })]);
  const ways = [...new Set(study.ways.map((way) => way.heading))].map((heading) => {
    const own = study.ways.filter((way) => way.heading === heading);
    return section(heading, own.map((way) => [words(way.text), " ", way.game && button("Watch it", () => watch(study, way.name))]));
  });
  const ended = new Date(study.key).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const stale = study.is_stale && "The rules have changed since. These results are out of date.";
  return html(
    "details",
    { open: isOpen, "data-key": study.key },
    html("summary", {}, html("b", {}, study.title), " ", html("small", {}, ended)),
    [stale, ...study.warnings].map((text) => text && html("p", { class: "problem" }, words(text))),
    section("Answers", urgent.length ? urgent : ["Nothing was found that calls for a change."]),
    section("What to change", changes),
    ways,
    section("Also", study.answers.filter((one) => !one.is_a_warning).map(told)),
    html("p", {}, html("a", { href: `report/${study.key}`, target: "_blank", class: "report" }, "Open the full report, with its charts")),
  );
}

/** @type {(id: string, data: unknown) => boolean} */
function hasChanged(id, data) {
  const before = byId(id).dataset.key;
  byId(id).dataset.key = JSON.stringify(data);
  return byId(id).dataset.key !== before;
}

/** @param {Progress} running */
function progress(running) {
  const stop = () => enqueue("stop_study");
  // The button may be drawn again between the press and the release.
  const bar = html("div", { class: "bar" }, html("progress", { value: running.share_done }), running.doing, html("button", { onpointerdown: stop, onclick: stop }, "Stop"));
  const state = running.problem ? html("p", { class: "problem" }, words(running.problem)) : bar;
  return [html("p", {}, html("b", {}, running.title)), state, running.answers.map((text) => html("p", {}, words(text)))];
}

/** @param {Snapshot} snapshot A new study is shown open, and the others as the user left them. */
export function drawStudies({ running, studies }) {
  if (hasChanged("progress", running)) fill(byId("progress"), running && progress(running));
  if (!hasChanged("studies", studies)) return;
  const wasOpen = new Map([...byId("studies").children].map((one) => [Number(one.dataset.key), one.open]));
  fill(byId("studies"), studies.map((study, at) => report(study, wasOpen.get(study.key) ?? at === 0)));
}
