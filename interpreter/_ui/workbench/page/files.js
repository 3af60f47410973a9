// The Rules tab: an editor for each file. An edit names the revision that it was made on, so that the server can tell a conflict.
import { CodeEditor } from "./code_editor.js";
import { addCompletion, addHover } from "./completion.js";
import { byId, fill, html, link, showTab } from "./table/dom.js";
import { TAB, enqueue, isSending } from "./table/server.js";

const MILLISECONDS_BEFORE_SENDING = 250;

/**
 * @typedef {object} Buffer
 * @property {CodeEditor} editor
 * @property {RuleFile} file
 * @property {number} revision The one that its text grew from.
 * @property {number} edits How often the user has changed it.
 * @property {string | null} sent The last text that was sent, until the server has it.
 */

/** @type {Map<string, Buffer>} */
const buffers = new Map();
/** @type {Mistake[]} */
let diagnostics = [];
/** @type {SourceLine[]} */
let highlighted = [];
let current = "";
/** It runs while the open file has edits that are not sent yet. */
let sendTimer = 0;

/** @param {"edit" | "save"} action */
function sendText(action) {
  const buffer = /** @type {Buffer} */ (buffers.get(current));
  buffer.sent = buffer.editor.text;
  clearTimeout(sendTimer);
  sendTimer = 0;
  enqueue(action, { file: current, text: buffer.sent, revision: buffer.revision });
}

export function flushEdits() {
  if (sendTimer) sendText("edit");
}

function drawMarkers() {
  const editor = buffers.get(current)?.editor;
  if (!editor) return;
  const markers = diagnostics
    .filter((one) => one.file === current)
    .map(({ line, column, width, severity, message, hint }) => {
      const characters = Array.from(editor.lines[line - 1] ?? "");
      const [from, to] = [column - 1, column - 1 + width].map((count) => characters.slice(0, count).join("").length);
      return { row: line - 1, from, to, severity, message: `${message}. ${hint}` };
    });
  editor.mark(markers, highlighted.filter((one) => one.file === current).map((one) => one.line - 1));
}

function drawConflict() {
  const conflict = buffers.get(current)?.file.conflict;
  if (!conflict) return fill(byId("conflict"));
  const keep = (/** @type {string} */ side) => () => {
    flushEdits();
    enqueue("resolve", { file: current, keep: side });
  };
  const rows = conflict.parts.map((part) => {
    const sides = [part.yours, part.theirs].map((text) => html("td", {}, html("pre", {}, text)));
    return html("tr", {}, html("td", {}, part.line), sides);
  });
  return fill(
    byId("conflict"),
    html("b", {}, `This file has also changed ${conflict.where}.`),
    html("table", {}, html("tr", {}, ["line", "yours", "theirs"].map((title) => html("th", {}, title))), rows),
    html("div", { class: "bar" }, ["yours", "theirs", "both"].map((side) => html("button", { onclick: keep(side) }, `Keep ${side}`))),
  );
}

function drawControls() {
  const file = buffers.get(current)?.file;
  byId("revert").disabled = !file?.unsaved;
  for (const [name, buffer] of buffers) {
    buffer.editor.element.hidden = name !== current;
    buffer.editor.input.readOnly = !buffer.file.readable;
  }
  drawConflict();
}

/** @param {string} name */
function open(name) {
  if (!buffers.has(name) || name === current) return;
  flushEdits();
  current = name;
  byId("file").value = name;
  drawControls();
  drawMarkers();
}

/** @param {SourceLine[]} lines */
export function showLines(lines) {
  showTab("rules");
  if (!lines.length) return;
  highlighted = lines;
  open(lines[0].file);
  drawMarkers();
  buffers.get(lines[0].file)?.editor.goToRow(lines[0].line - 1);
}

/** The lines that were shown for one seat may be those of a card in its hand. */
export function forgetLines() {
  for (const { file } of highlighted) buffers.get(file)?.editor.goToRow(0);
  highlighted = [];
}

/** @type {(file: RuleFile, answer: {text: string, revision: number, keywords: string[]}) => void} */
function addBuffer(file, { text, revision, keywords }) {
  const editor = new CodeEditor(text, keywords, () => {
    buffer.edits += 1;
    highlighted = [];
    clearTimeout(sendTimer);
    sendTimer = setTimeout(flushEdits, MILLISECONDS_BEFORE_SENDING);
  });
  /** @type {Buffer} */
  const buffer = { editor, file, revision, edits: 0, sent: null };
  addCompletion(editor, file.name);
  addHover(editor, file.name);
  editor.element.hidden = true;
  byId("editor").append(editor.element);
  buffers.set(file.name, buffer);
}

/** @param {RuleFile} file What the user has typed meanwhile is never replaced: it is sent, as a conflict if need be. */
async function syncBuffer(file) {
  const buffer = buffers.get(file.name);
  const editsBefore = buffer?.edits;
  if (buffer) buffer.file = file;
  if (buffer && buffer.revision === file.revision && buffer.sent === null) return;
  const answer = await (await fetch(`text?file=${encodeURIComponent(file.name)}`)).json();
  if (!buffer) return addBuffer(file, answer);
  const isTyping = buffer.edits !== editsBefore || (sendTimer && file.name === current);
  const isOwnEditOnItsWay = isSending() || (buffer.sent !== null && file.author === TAB);
  const isOwnText = answer.text === buffer.sent;
  if (!isOwnText && (isTyping || isOwnEditOnItsWay || answer.revision === buffer.revision)) return;
  buffer.revision = answer.revision;
  buffer.sent = null;
  if (!isOwnText && answer.text !== buffer.editor.text) buffer.editor.setText(answer.text);
}

/** @param {SourceLine} where A sheet has no editor, so its name is all that says where to look. */
export function lineLabel({ file, line }) {
  return buffers.has(file) ? `${buffers.get(file)?.file.label}, line ${line}` : `${file}, row ${line}`;
}

/** @param {Snapshot} state */
function drawDiagnostics({ has_game, files }) {
  const items = diagnostics.map((one) => {
    const where = link(`${one.severity}, ${lineLabel(one)}`, () => showLines([one]));
    return html("li", { class: one.severity }, where, ` ${one.message}. `, html("span", {}, one.hint));
  });
  const isBroken = diagnostics.some((one) => one.severity === "error");
  fill(byId("diagnostics"), items, isBroken && has_game && html("li", {}, "The table keeps the last rules that worked."));
  const problems = [...diagnostics.filter((one) => one.severity !== "note"), ...files.filter((file) => file.conflict)];
  fill(byId("badge"), problems.length > 0 && `⚠ ${problems.length}`);
}

/** @param {Snapshot} state */
export async function drawFiles(state) {
  for (const file of state.files) await syncBuffer(file);
  const choices = state.files.map((file) => {
    return html("option", { value: file.name, selected: file.name === current }, file.label, file.unsaved && " •", file.conflict && " ⚠");
  });
  fill(byId("file"), choices);
  diagnostics = state.diagnostics;
  open(current || state.files[0]?.name);
  const inConflict = state.files.find((file) => file.conflict);
  if (inConflict && !byId("conflict").childElementCount) {
    const isTyping = byId("editor").contains(document.activeElement);
    showLines(isTyping ? [] : [{ file: inConflict.name, line: inConflict.conflict?.parts[0]?.line ?? 1 }]);
  }
  if (!sendTimer) drawMarkers();
  drawControls();
  drawDiagnostics(state);
}

/** With what has just been typed in the editor. */
export function save() {
  if (sendTimer) sendText("save");
  else enqueue("save");
}

byId("file").addEventListener("change", () => open(byId("file").value));
byId("revert").addEventListener("click", () => {
  flushEdits();
  enqueue("revert", { file: current });
});
export const hasUnsentText = () => sendTimer !== 0;
