// The rules in CodeMirror, with colours and with mistakes underlined.
import * as cm from "./codemirror/index.js";
import { act, byId, fill, html } from "./dom.js";

const MILLISECONDS_OF_QUIET = 250;
const buffers = new Map();
let current, typing, keywords = new Set(), diagnostics = [];

const language = cm.StreamLanguage.define({
  startState: () => ({ block: -1 }),
  languageData: { commentTokens: { line: "#" } },
  token(stream, state) {
    if (stream.sol() && stream.string.trim() && stream.indentation() <= state.block) state.block = -1;
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return "comment";
    const startsLine = !stream.string.slice(0, stream.pos).trim();
    if (state.block < 0 && startsLine && stream.match(/^[^\s:#{[-][^:#]*(?=:(\s|$))/)) return "def";
    if (state.block < 0 && stream.match(/^[|>][-+]?(?=\s*(#.*)?$)/)) return (state.block = stream.indentation()), "meta";
    if (stream.match(/^"#\w+"/)) return "string";
    if (stream.match(/^\d+\b/)) return "number";
    const isProse = /^\s*(doc|name|credit):|\bdoc: /.test(stream.string.slice(0, stream.pos));
    if (stream.match(/^[\p{L}_][\p{L}\p{N}_]*/u)) return keywords.has(stream.current()) && !isProse ? "keyword" : null;
    stream.next();
    return null;
  },
});

function marks() {
  const effect = cm.StateEffect.define();
  const field = cm.StateField.define({
    create: () => cm.Decoration.none,
    update: (old, change) => change.effects.find((one) => one.is(effect))?.value ?? old.map(change.changes),
    provide: (own) => cm.EditorView.decorations.from(own),
  });
  return { field, set: (ranges) => effect.of(cm.Decoration.set(ranges, true)) };
}
const mistakes = marks(), ran = marks();

function sendEdit() {
  if (typing) act("edit", { file: current, text: view.state.doc.toString() });
  clearTimeout(typing);
  typing = null;
}

function save() {
  sendEdit();
  act("save", { file: current });
  return true;
}

const extensions = [
  cm.basicSetup,
  language,
  mistakes.field,
  ran.field,
  cm.keymap.of([{ key: "Mod-s", run: save }, cm.indentWithTab]),
  cm.EditorView.contentAttributes.of({ "aria-label": "Rules. Press Escape and then Tab to leave." }),
  cm.EditorView.updateListener.of((update) => {
    if (!update.docChanged) return;
    clearTimeout(typing);
    typing = setTimeout(sendEdit, MILLISECONDS_OF_QUIET);
  }),
];
const view = new cm.EditorView({ parent: byId("editor") });
const lineAt = (number) => view.state.doc.line(Math.min(number, view.state.doc.lines));

// A sheet has no tab in the editor, so its name is all that says where to look.
const placeOf = (one) => (buffers.has(one.file) ? `line ${one.line}` : `${one.file}, row ${one.line}`);

function underline() {
  const ranges = diagnostics.filter((one) => one.file === current).flatMap((one) => {
    const line = lineAt(one.line), letters = [...line.text];
    const from = line.from + letters.slice(0, one.column - 1).join("").length;
    const to = line.from + letters.slice(0, one.column - 1 + one.width).join("").length;
    const mark = cm.Decoration.mark({ class: `mistake ${one.severity}`, attributes: { title: `${one.message}. ${one.hint}` } });
    return to > from ? [mark.range(from, to)] : [];
  });
  view.dispatch({ effects: mistakes.set(ranges) });
}

function open(name) {
  if (!buffers.has(name) || name === current) return;
  sendEdit();
  if (current) buffers.get(current).state = view.state;
  byId("file").value = current = name;
  view.setState(buffers.get(name).state);
  underline();
  drawButtons();
}

function drawButtons() {
  const file = buffers.get(current)?.file;
  byId("save").disabled = !(file?.unsaved && file.savable);
  byId("save").title = file?.savable ? "Ctrl+S" : "This file is not in your folder: save your changes as a variant.";
  byId("revert").disabled = !file?.unsaved;
}

export function highlight(places) {
  open(places[0].file);
  const lines = [...new Set(places.filter((one) => one.file === current).map((one) => lineAt(one.line).from))];
  const effects = [ran.set(lines.map((from) => cm.Decoration.line({ class: "ran" }).range(from))), cm.EditorView.scrollIntoView(lines[0] ?? 0, { y: "center" })];
  view.dispatch({ effects, selection: { anchor: lines[0] ?? 0 } });
}

export async function drawEditor(state) {
  for (const file of state.files) {
    if (buffers.get(file.name)?.file.revision !== file.revision && !(typing && file.name === current)) {
      const answer = await (await fetch(`text?file=${encodeURIComponent(file.name)}`)).json();
      keywords = new Set(answer.keywords);
      buffers.set(file.name, { state: cm.EditorState.create({ doc: answer.text, extensions }) });
      if (file.name === current) view.setState(buffers.get(current).state);
    }
    buffers.get(file.name).file = file;
  }
  fill(byId("file"), state.files.map((file) => html("option", { value: file.name, selected: file.name === current }, file.label, file.unsaved && " •")));
  diagnostics = state.diagnostics;
  open(current ?? state.files[0].name);
  if (!typing) underline();
  drawButtons();
  const isBroken = diagnostics.some((one) => one.severity === "error");
  const items = diagnostics.map((one) =>
    html("li", { class: one.severity }, html("button", { class: "link", onclick: () => highlight([one]) }, `${one.severity}, ${placeOf(one)}`), ` ${one.message}. `, html("span", {}, one.hint)),
  );
  fill(byId("diagnostics"), items, isBroken && html("li", {}, "The table keeps the last rules that worked."));
  const count = diagnostics.filter((one) => one.severity !== "note").length;
  fill(byId("badge"), count > 0 && `⚠ ${count}`);
}

export const flushEdits = sendEdit;
byId("file").addEventListener("change", (event) => open(event.target.value));
byId("save").addEventListener("click", save);
byId("revert").addEventListener("click", () => confirm("Drop your changes to this file?") && act("revert", { file: current }));
addEventListener("beforeunload", (event) => typing && event.preventDefault());
