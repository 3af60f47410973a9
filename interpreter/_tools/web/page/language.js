// Teaches the editor the rules' colours, and asks the server for completion and hover.
import { html, post } from "./table/dom.js";

/** @param {string[]} keywords */
export function modeFor(keywords) {
  const { Mode } = ace.require("ace/mode/text");
  const { TextHighlightRules } = ace.require("ace/mode/text_highlight_rules");
  const mode = new Mode();
  mode.lineCommentStart = "#";
  mode.getNextLineIndent = (/** @type {string} */ _, /** @type {string} */ line) => line.match(/^ */)?.[0] + (/(:|\|)\s*$/.test(line) ? "  " : "");
  mode.$highlightRules = new TextHighlightRules();
  mode.$highlightRules.$rules = {
    start: [
      { token: "comment", regex: /(?:^|\s)#.*$/ },
      { token: ["variable", "string"], regex: /(^\s*(?:doc|name|credit):)(.*$)/ },
      { token: "variable", regex: /^\s*\w+(?=:(?:\s|$))/ },
      { token: "string", regex: /"#\w+"/ },
      { token: "constant.numeric", regex: /\b\d+\b/ },
      { token: (/** @type {string} */ word) => (keywords.includes(word) ? "keyword" : "text"), regex: /\w+/ },
    ],
  };
  return mode;
}

/** @type {(editor: any, file: () => string) => void} */
export function addAdvice(editor, file) {
  /** @type {(wants: string, at: {row: number, column: number}) => Promise<any>} */
  async function ask(wants, { row, column }) {
    const letters = Array.from(editor.session.getLine(row).slice(0, column)).length;
    const answer = post("advice", { wants, file: file(), text: editor.getValue(), line: row, column: letters });
    return answer.then((found) => found.json()).catch(() => ({}));
  }

  /** @type {(editor: any, session: any, at: any, prefix: string, give: Function) => Promise<void>} */
  async function getCompletions(_editor, _session, at, _prefix, give) {
    /** @type {{label: string, sort: string, detail: string, doc: string}[]} */
    const found = (await ask("completion", at)).suggestions ?? [];
    give(null, found.map((one, order) => ({ value: one.label, meta: one.detail || one.sort, docText: one.doc, score: -order })));
  }

  editor.setOptions({ enableBasicAutocompletion: [{ getCompletions, triggerCharacters: ["."] }], enableLiveAutocompletion: true });
  const { Autocomplete } = ace.require("ace/autocomplete");
  delete Autocomplete.prototype.commands.Return; // Enter ends a line; Tab takes a suggestion

  const tooltip = new (ace.require("ace/tooltip").HoverTooltip)();
  tooltip.setDataProvider(async (/** @type {any} */ event) => {
    const at = event.getDocumentPosition();
    const { text } = await ask("hover", at);
    if (text) tooltip.showForRange(editor, editor.session.getWordRange(at.row, at.column), html("div", { class: "hover" }, text), event);
  });
  tooltip.addToEditor(editor);
}
