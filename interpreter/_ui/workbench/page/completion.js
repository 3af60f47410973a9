// Completion and hover for an editor. The server works both out, from the rules that last worked.
import { shortcutOf } from "./code_editor.js";
import { WORD } from "./highlighting.js";
import { byId, fill, html } from "./table/dom.js";
import { post } from "./table/server.js";

const MOST_SUGGESTIONS = 50;
const MILLISECONDS_BEFORE_HOVER = 300;
const WORD_AT_THE_END = new RegExp(`${WORD}*$`, "u");

/** @typedef {import("./code_editor.js").CodeEditor} CodeEditor */
/** @typedef {import("./code_editor.js").Position} Position */
/** @typedef {{label: string, category: string, detail: string, doc: string}} Suggestion */

/** @type {(route: string, editor: CodeEditor, file: string, position: Position) => Promise<any>} Null without a server. */
function ask(route, editor, file, { row, column }) {
  const characters = Array.from(editor.lines[row].slice(0, column)).length;
  const answer = post(route, { file, text: editor.text, line: row, column: characters });
  return answer.then((found) => found.json()).catch(() => null);
}

/** @type {(popup: HTMLElement, anchor: DOMRect) => void} Under the anchor, or over it where there is no room. */
function placeBeside(popup, anchor) {
  const fitsBelow = anchor.bottom + popup.offsetHeight <= innerHeight;
  popup.style.top = `${fitsBelow ? anchor.bottom : anchor.top - popup.offsetHeight}px`;
  popup.style.left = `${Math.max(0, Math.min(anchor.left, innerWidth - popup.offsetWidth))}px`;
}

/** @type {(editor: CodeEditor, file: string) => void} Tab takes a suggestion. Enter never does, since it ends a line. */
export function addCompletion(editor, file) {
  const { input } = editor;
  const popup = byId("suggestions");
  /** @type {{start: number, answer: Promise<Suggestion[] | null>} | null} The server is asked once for each word. */
  let request = null;
  /** @type {Suggestion[]} */
  let shown = [];
  let chosen = 0;

  function typedWord() {
    const { row, column } = editor.positionAt(input.selectionStart);
    return editor.lines[row].slice(0, column).match(WORD_AT_THE_END)?.[0] ?? "";
  }

  function close() {
    request = null;
    shown = [];
    fill(popup);
  }

  function draw() {
    if (!request || !shown.length) return void fill(popup);
    const items = shown.map((one, at) => {
      const attributes = { role: "option", "aria-selected": String(at === chosen), onclick: () => accept(one) };
      return html("li", attributes, one.label, html("small", {}, one.detail || one.category));
    });
    fill(popup, html("ul", { role: "listbox" }, items), shown[chosen].doc && html("p", {}, shown[chosen].doc));
    placeBeside(popup, editor.rectangleOf(editor.positionAt(request.start)));
    items[chosen].scrollIntoView({ block: "nearest" });
  }

  /** @param {Suggestion} suggestion */
  function accept({ label }) {
    close();
    editor.replace(input.selectionStart - typedWord().length, input.selectionStart, label);
  }

  async function suggest() {
    const start = input.selectionStart - typedWord().length;
    if (request?.start !== start) {
      close();
      request = { start, answer: ask("completion", editor, file, editor.positionAt(input.selectionStart)) };
    }
    const asked = request;
    const all = (await asked.answer) ?? [];
    if (request !== asked) return;
    const word = typedWord().toLowerCase();
    const beginning = all.filter((one) => one.label.toLowerCase().startsWith(word));
    const containing = all.filter((one) => one.label.toLowerCase().indexOf(word) > 0);
    shown = [...beginning, ...containing].slice(0, MOST_SUGGESTIONS);
    chosen = 0;
    draw();
  }

  /** @param {number} step */
  function choose(step) {
    chosen = (chosen + step + shown.length) % shown.length;
    draw();
  }

  input.addEventListener("input", (event) => {
    const { inputType } = /** @type {InputEvent} */ (event);
    const word = typedWord();
    const isAtAName = word ? !/^\d/.test(word) : editor.text[input.selectionStart - 1] === ".";
    if (isAtAName && (inputType === "insertText" || request)) suggest();
    else close();
  });

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const shortcut = shortcutOf(event);
    const whileOpen = { Tab: () => accept(shown[chosen]), ArrowDown: () => choose(1), ArrowUp: () => choose(-1), Escape: close };
    const command = { "Ctrl+ ": suggest, ...(shown.length ? whileOpen : {}) }[shortcut];
    if (command) {
      event.preventDefault();
      event.stopPropagation();
      command();
    } else if (!/^(Shift\+)?(.|Shift|Backspace)$/u.test(shortcut)) close();
  }
  editor.element.addEventListener("keydown", onKey, { capture: true }); // before the editor's own keys
  for (const type of ["blur", "pointerdown", "wheel"]) input.addEventListener(type, close, { passive: true });
}

/** @type {(editor: CodeEditor, file: string) => void} */
export function addHover(editor, file) {
  const popup = byId("hover");
  let timer = 0;

  function close() {
    clearTimeout(timer);
    timer = 0;
    fill(popup);
  }

  /** @param {PointerEvent} event */
  async function show({ x, y }) {
    const asked = timer;
    const position = editor.tokenAt(x, y);
    const text = position && (await ask("hover", editor, file, position));
    if (position && text && timer === asked) placeBeside(fill(popup, text), editor.rectangleOf(position));
  }

  editor.input.addEventListener("pointermove", (event) => {
    close();
    timer = setTimeout(() => show(event), MILLISECONDS_BEFORE_HOVER);
  });
  for (const type of ["pointerleave", "keydown", "scroll"]) editor.input.addEventListener(type, close);
}

// A click on a suggestion must not take the focus from the editor.
byId("suggestions").addEventListener("mousedown", (/** @type {Event} */ event) => event.preventDefault());
