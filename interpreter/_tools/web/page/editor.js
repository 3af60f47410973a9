// The rules in the Ace editor. Each edit says which revision it was made on, so that the server can tell a conflict.
import { addAdvice, modeFor } from "./language.js";
import { TAB, act, isSending } from "./server.js";
import { byId, fill, html, link, showTab } from "./table/dom.js";

const MILLISECONDS_OF_QUIET = 250;

/**
 * @typedef {object} Buffer
 * @property {any} session
 * @property {RuleFile} file
 * @property {number} revision The one that its text grew from.
 * @property {number} edits How often the user has changed it.
 * @property {string | null} sent The last text that was sent, until the server has it.
 * @property {number[]} markers
 */

/** @type {Map<string, Buffer>} */
const buffers = new Map();
/** @type {Mistake[]} */
let diagnostics = [];
let current = "", typing = 0, isTakingUp = false, ran = /** @type {Where[]} */ ([]);

ace.config.set("basePath", "ace");
const editor = ace.edit("editor", { showPrintMargin: false, fontSize: 12.5, textInputAriaLabel: "Rules", enableKeyboardAccessibility: true });
addAdvice(editor, () => current);

function details() {
  const buffer = /** @type {Buffer} */ (buffers.get(current));
  buffer.sent = buffer.session.getValue();
  clearTimeout(typing);
  typing = 0;
  return { file: current, text: buffer.sent, revision: buffer.revision };
}

export function flushEdits() {
  if (typing) act("edit", details());
}

const save = () => act("save", details());

function mark() {
  const buffer = buffers.get(current);
  if (!buffer) return;
  const { session } = buffer, { Range } = ace.require("ace/range");
  const own = diagnostics.filter((one) => one.file === current);
  for (const marker of buffer.markers) session.removeMarker(marker);
  buffer.markers = own.map((one) => {
    const letters = [...session.getLine(one.line - 1)];
    const [from, to] = [0, one.width].map((more) => letters.slice(0, one.column - 1 + more).join("").length);
    return session.addMarker(new Range(one.line - 1, from, one.line - 1, to), `mistake ${one.severity}`, "text");
  });
  for (const { line } of ran.filter((one) => one.file === current)) {
    buffer.markers.push(session.addMarker(new Range(line - 1, 0, line - 1, 1), "ran", "fullLine"));
  }
  session.setAnnotations(own.map((one) => ({ row: one.line - 1, type: one.severity.replace("note", "info"), text: `${one.message}. ${one.hint}` })));
}

function drawConflict() {
  const conflict = buffers.get(current)?.file.conflict;
  if (!conflict) return fill(byId("conflict"));
  const keep = (/** @type {string} */ side) => () => {
    flushEdits();
    act("resolve", { file: current, keep: side });
  };
  const rows = conflict.parts.map((part) => html("tr", {}, html("td", {}, part.line), [part.yours, part.theirs].map((text) => html("td", {}, html("pre", {}, text)))));
  return fill(
    byId("conflict"),
    html("b", {}, `This file has also changed ${conflict.where}.`),
    html("table", {}, html("tr", {}, ["line", "yours", "theirs"].map((title) => html("th", {}, title))), rows),
    html("div", { class: "bar" }, ["yours", "theirs", "both"].map((side) => html("button", { onclick: keep(side) }, `Keep ${side}`))),
  );
}

function drawControls() {
  const file = buffers.get(current)?.file;
  byId("save").disabled = !file?.savable;
  byId("save").title = file?.savable ? "Ctrl+S" : "This file is not in your folder: save your changes as a variant.";
  byId("revert").disabled = !file?.unsaved;
  drawConflict();
}

/** @param {string} name */
function open(name) {
  if (!buffers.has(name) || name === current) return;
  flushEdits();
  byId("file").value = current = name;
  editor.setSession(buffers.get(name)?.session);
  mark();
  drawControls();
}

/** @param {Where[]} places */
export function showLines(places) {
  showTab("rules");
  if (!places.length) return;
  ran = places;
  open(places[0].file);
  mark();
  editor.resize(true);
  if (places[0].file === current) editor.gotoLine(places[0].line, 0, false);
  editor.centerSelection();
}

/** @type {(file: RuleFile, answer: {text: string, revision: number, keywords: string[]}) => Buffer} */
function newBuffer(file, { text, revision, keywords }) {
  const session = ace.createEditSession(text, modeFor(keywords));
  session.setOptions({ tabSize: 2, useSoftTabs: true, newLineMode: "unix", useWorker: false });
  /** @type {Buffer} */
  const buffer = { session, file, revision, edits: 0, sent: null, markers: [] };
  session.on("change", () => {
    if (isTakingUp) return;
    buffer.edits += 1;
    ran = [];
    clearTimeout(typing);
    typing = setTimeout(flushEdits, MILLISECONDS_OF_QUIET);
  });
  return buffer;
}

/** @param {RuleFile} file What the user has typed meanwhile is never replaced: it is sent, as a conflict if need be. */
async function takeUp(file) {
  const buffer = buffers.get(file.name), edits = buffer?.edits;
  if (buffer) buffer.file = file;
  if (buffer && buffer.revision === file.revision && buffer.sent === null) return;
  const answer = await (await fetch(`text?file=${encodeURIComponent(file.name)}`)).json();
  if (!buffer) {
    buffers.set(file.name, newBuffer(file, answer));
    return;
  }
  if (answer.text === buffer.sent) [buffer.revision, buffer.sent] = [answer.revision, null];
  const isTyping = buffer.edits !== edits || (typing && file.name === current);
  if (isTyping || isSending() || (buffer.sent !== null && file.author === TAB) || answer.revision === buffer.revision) return;
  [buffer.revision, buffer.sent] = [answer.revision, null];
  if (answer.text === buffer.session.getValue()) return;
  const cursor = buffer.session.selection.getCursor();
  isTakingUp = true;
  buffer.session.markUndoGroup();
  buffer.session.doc.setValue(answer.text); // so that Undo brings the old text back
  buffer.session.markUndoGroup();
  isTakingUp = false;
  buffer.session.selection.moveTo(cursor.row, cursor.column);
}

/** @param {Mistake} one A sheet has no tab in the editor, so its name is all that says where to look. */
export const placeOf = (one) => (buffers.has(one.file) ? `${buffers.get(one.file)?.file.label}, line ${one.line}` : `${one.file}, row ${one.line}`);

/** @param {Snapshot} state */
export async function drawEditor(state) {
  for (const file of state.files) await takeUp(file);
  fill(byId("file"), state.files.map((file) => html("option", { value: file.name, selected: file.name === current }, file.label, file.unsaved && " •", file.conflict && " ⚠")));
  diagnostics = state.diagnostics;
  const inConflict = state.files.find((file) => file.conflict);
  open(current || state.files[0]?.name);
  if (inConflict && !byId("conflict").childElementCount) showLines([{ file: inConflict.name, line: inConflict.conflict?.parts[0]?.line ?? 1 }].filter(() => !editor.isFocused()));
  if (!typing) mark();
  drawControls();
  const items = diagnostics.map((one) =>
    html("li", { class: one.severity }, link(`${one.severity}, ${placeOf(one)}`, () => showLines([one])), ` ${one.message}. `, html("span", {}, one.hint)),
  );
  const isBroken = diagnostics.some((one) => one.severity === "error");
  fill(byId("diagnostics"), items, isBroken && state.has_game && html("li", {}, "The table keeps the last rules that worked."));
  const count = diagnostics.filter((one) => one.severity !== "note").length + Number(Boolean(inConflict));
  fill(byId("badge"), count > 0 && `⚠ ${count}`);
}

editor.commands.addCommand({ name: "save", bindKey: { win: "Ctrl-S", mac: "Command-S" }, exec: save });
new ResizeObserver(() => editor.resize()).observe(byId("editor"));
byId("file").addEventListener("change", () => open(byId("file").value));
byId("save").addEventListener("click", save);
byId("revert").addEventListener("click", () => {
  flushEdits();
  act("revert", { file: current });
});
addEventListener("beforeunload", (event) => {
  const isAtRisk = typing || isSending() || [...buffers.values()].some(({ file }) => file.unsaved);
  flushEdits();
  if (isAtRisk) event.preventDefault();
});
