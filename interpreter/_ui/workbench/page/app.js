// Follows the server's state, and hands each part of it to the module that draws it.
import { flushCard } from "./card_form.js";
import { drawCards, forgetCard } from "./cards.js";
import { shortcutOf } from "./code_editor.js";
import { drawFiles, flushEdits, forgetLines, hasUnsentText, save } from "./files.js";
import { drawSaved } from "./new_game.js";
import { enqueue, follow, isSending } from "./table/server.js";
import { drawParams, options } from "./forms.js";
import { drawMatch } from "./match.js";
import { drawStudies } from "./reports.js";
import { drawTests, onSubmit } from "./studies.js";
import { byId, fill, notify, showTab } from "./table/dom.js";

/** @type {Snapshot | undefined} */
let state;

/** @param {Snapshot} now */
function drawHeader({ title, doc, table, has_game }) {
  document.title = `${title}: charon workbench`;
  fill(byId("title"), title);
  const phase = table.phase.length > 0 && (table.question || table.phase.join(", "));
  fill(byId("phase"), has_game ? [table.round && `${table.round}: `, phase || doc] : "Mend the mistakes in the rules, and a game begins.");
  fill(byId("count"), `move ${table.moves_made}`, table.moves_ahead > 0 && ` of ${table.moves_made + table.moves_ahead}`);
  const isHeld = table.paused || table.moves_ahead > 0;
  fill(byId("pause"), isHeld ? "Play on" : "Pause bots").onclick = () => enqueue("pause", { paused: !isHeld });
  byId("back").disabled = !table.moves_made;
  byId("take_back").disabled = !table.may_take_back;
  byId("forward").disabled = !table.moves_ahead && !(table.paused && !table.verdict && !table.moves.length);
  byId("table").classList.toggle("blank", !has_game);
}

/** @type {(now: Snapshot, before: Snapshot | undefined) => Promise<void>} */
async function draw(now, before) {
  const isNew = (/** @type {keyof Snapshot} */ key) => JSON.stringify(now[key]) !== JSON.stringify(before?.[key]);
  if (now.table.viewer !== before?.table.viewer) {
    forgetLines();
    forgetCard();
  }
  await drawFiles(now);
  drawHeader(now);
  if (isNew("table") || isNew("notice")) drawMatch(now.table);
  if (isNew("bots")) fill(byId("comparison").elements.bot, options(now.bots.slice(1)));
  if (isNew("notice") && (before || now.notice.version === now.version)) notify(now.notice.text, now.notice.is_problem);
  if (!before && !now.has_game) showTab("rules");
  drawParams(now.params);
  await drawCards(now);
  fill(byId("unsaved"), now.unsaved.length ? `Unsaved: ${now.unsaved.join(", ")}` : "All is saved.");
  byId("save").classList.toggle("primary", now.unsaved.length > 0);
  drawTests(now.tests);
  drawSaved(now);
}

function saveAll() {
  flushCard();
  /** @type {HTMLElement | null} */ (document.querySelector("#params input:focus"))?.blur(); // which sends its value
  save();
}

byId("save").addEventListener("click", saveAll);
addEventListener("keydown", (event) => {
  if (shortcutOf(event) !== "Ctrl+s") return;
  event.preventDefault();
  saveAll();
});
addEventListener("beforeunload", (event) => {
  const isAtRisk = flushCard() || hasUnsentText() || isSending() || Boolean(state?.unsaved.length);
  flushEdits();
  if (isAtRisk) event.preventDefault();
});
onSubmit("save-variant", (data) => enqueue("save_variant", { name: data.get("file") }));
onSubmit("save-game", (data) => enqueue("save_game", { name: data.get("file") }));
for (const name of ["back", "take_back", "forward"]) byId(name).addEventListener("click", () => enqueue(name));
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => {
    flushEdits();
    flushCard();
    showTab(tab.getAttribute("data-tab") ?? "");
    if (state) drawTests(state.tests);
  });
}
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest("input, textarea");
  const id = event.altKey && !isTyping && { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (!id) return;
  event.preventDefault();
  byId(id).click();
});
showTab("log");

/** @param {Snapshot} snapshot */
async function show(snapshot) {
  drawStudies(snapshot);
  if (snapshot.version !== state?.version) await draw(snapshot, state); // a study's progress makes no new version
  state = snapshot;
}

follow(show, "The workbench has stopped. Start it again with charon serve, and this page goes on.");
