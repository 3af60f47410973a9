// Follows the server's state, and hands each part of it to the module that draws it.
import { drawEditor, flushEdits } from "./editor.js";
import { drawSaved } from "./new_game.js";
import { act } from "./server.js";
import { drawItem, drawParams, options } from "./settings.js";
import { drawSitting } from "./sitting.js";
import { drawLab, drawTests, onSubmit } from "./studies.js";
import { byId, fill, notify, pause, showTab } from "./table/dom.js";

/** @type {Snapshot | undefined} */
let state;

/** @param {Snapshot} now */
function drawHeader({ title, doc, table, has_game }) {
  document.title = `${title}: charon workbench`;
  fill(byId("title"), title);
  fill(byId("phase"), has_game ? (table.phase.length && (table.question || table.phase.join(", "))) || doc : "Mend the mistakes in the rules, and a game begins.");
  fill(byId("count"), `move ${table.moves_made}`, table.moves_ahead > 0 && ` of ${table.moves_made + table.moves_ahead}`);
  const isHeld = table.paused || table.moves_ahead > 0;
  fill(byId("pause"), isHeld ? "Play on" : "Pause bots").onclick = () => act("pause", { paused: !isHeld });
  byId("back").disabled = !table.moves_made;
  byId("take_back").disabled = !table.may_take_back;
  byId("forward").disabled = !table.moves_ahead && !(table.paused && !table.verdict && !table.moves.length);
  byId("table").classList.toggle("blank", !has_game);
}

/** @type {(now: Snapshot, before: Snapshot | undefined) => Promise<void>} */
async function draw(now, before) {
  const isNew = (/** @type {keyof Snapshot} */ key) => JSON.stringify(now[key]) !== JSON.stringify(before?.[key]);
  await drawEditor(now);
  drawHeader(now);
  if (isNew("table") || isNew("notice")) drawSitting(now.table);
  if (isNew("bots")) fill(byId("lab").elements.bot, options(now.bots.slice(1)));
  if (isNew("notice") && before) notify(now.notice.text, now.notice.is_problem);
  if (!before && !now.has_game) showTab("rules");
  drawParams(now.params);
  drawItem(now.form);
  drawTests(now.tests);
  drawSaved(now);
}

onSubmit("save-variant", (data) => act("save_variant", { name: data.get("file") }));
onSubmit("save-game", (data) => act("save_game", { name: data.get("file") }));
for (const name of ["back", "take_back", "forward"]) byId(name).addEventListener("click", () => act(name));
for (const tab of document.querySelectorAll("[role=tab]")) {
  tab.addEventListener("click", () => {
    flushEdits();
    showTab(tab.getAttribute("data-tab") ?? "");
    if (state) drawTests(state.tests);
  });
}
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest("#editor, input");
  const id = event.altKey && !isTyping && { ArrowLeft: "back", ArrowRight: "forward" }[event.key];
  if (!id) return;
  event.preventDefault();
  byId(id).click();
});
showTab("log");

for (;;) {
  try {
    const news = await (await fetch(`state?known=${state?.version ?? 0}`)).json();
    drawLab(news.lab);
    if (news.version) {
      await draw(news, state);
      state = news;
    }
  } catch (error) {
    if (!(error instanceof TypeError && /fetch|network|load/i.test(error.message))) reportError(error);
    notify("The workbench has stopped. Start it again with charon serve, and this page goes on.", true);
    await pause(1000);
  }
}
