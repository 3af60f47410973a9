// A code editor for one text. A transparent textarea takes the typing, and the lines in view are drawn under it.
import { tokenize } from "./highlighting.js";
import { fill, html } from "./table/dom.js";

const INDENT = "  ";
const LINE_HEIGHT = 17;
const MOST_UNDO_STEPS = 500;
const MILLISECONDS_OF_AN_UNDO_STEP = 700;

/** @typedef {{row: number, column: number}} Position Both count from 0, and the column in UTF-16 units. */
/** @typedef {{row: number, from: number, to: number, severity: string, message: string}} Marker */
/** @typedef {{text: string, start: number, end: number}} UndoStep */

export class CodeEditor {
  /** @type {Marker[]} */
  #markers = [];
  /** @type {number[]} */
  #highlightedRows = [];
  // The browser's own undo forgets everything when a script sets the text.
  /** @type {UndoStep[]} */
  #undoSteps = [];
  /** @type {UndoStep[]} */
  #redoSteps = [];
  #lastInput = { type: "", time: 0 };
  #mayLeave = false;
  #height = 0;
  #gutter = html("div", { class: "gutter", "aria-hidden": "true" });
  #rows = html("div", { class: "lines", inert: true });

  /**
   * @param {string} text
   * @param {string[]} keywords
   * @param {() => void} onEdit Called when the user changes the text.
   */
  constructor(text, keywords, onEdit) {
    this.keywords = keywords;
    this.onEdit = onEdit;
    const attributes = { "aria-label": "Rules", wrap: "off", spellcheck: "false", autocapitalize: "off", autocorrect: "off" };
    this.input = /** @type {HTMLTextAreaElement} */ (html("textarea", attributes));
    this.input.value = text;
    this.input.setSelectionRange(0, 0);
    this.lines = this.text.split("\n");
    this.element = html("div", { class: "code-editor" }, this.#gutter, html("div", { class: "viewport" }, this.#rows, this.input));
    this.element.style.lineHeight = `${LINE_HEIGHT}px`;
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.input.addEventListener("beforeinput", (event) => this.#beforeInput(event));
    this.input.addEventListener("input", () => this.#edited());
    this.input.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#resized()).observe(this.input);
  }

  get text() {
    return this.input.value;
  }

  /** @type {(offset: number) => Position} */
  positionAt(offset) {
    const before = this.text.slice(0, offset).split("\n");
    return { row: before.length - 1, column: before[before.length - 1].length };
  }

  /** @type {(position: Position) => number} The nearest, if the text has no such position. */
  offsetOf({ row, column }) {
    const start = this.lines.slice(0, row).reduce((sum, line) => sum + line.length + 1, 0);
    return start + Math.min(column, this.lines[row]?.length ?? 0);
  }

  /** @param {string} text From elsewhere. The cursor stays where it is, and Undo brings the old text back. */
  setText(text) {
    const cursor = this.positionAt(this.input.selectionStart);
    const { scrollTop } = this.input;
    this.#beginUndoStep();
    this.input.value = text;
    this.lines = this.text.split("\n");
    this.input.setSelectionRange(this.offsetOf(cursor), this.offsetOf(cursor));
    this.input.scrollTop = scrollTop;
    this.#draw();
  }

  /** @type {(start: number, end: number, text: string, selection?: SelectionMode) => void} An edit of the user's. */
  replace(start, end, text, selection = "end") {
    if (this.input.readOnly) return;
    this.#beginUndoStep();
    this.input.setRangeText(text, start, end, selection);
    this.#edited();
    this.#revealCursor();
  }

  /** @type {(markers: Marker[], highlightedRows: number[]) => void} */
  mark(markers, highlightedRows) {
    this.#markers = markers;
    this.#highlightedRows = highlightedRows;
    this.#draw();
  }

  /** @param {number} row */
  goToRow(row) {
    const offset = this.offsetOf({ row, column: 0 });
    this.input.setSelectionRange(offset, offset);
    this.input.scrollTo(0, row * LINE_HEIGHT - this.input.clientHeight / 2);
    this.#draw();
  }

  #edited() {
    this.lines = this.text.split("\n");
    this.#draw();
    this.onEdit();
  }

  /** A message that appears under the editor must not push the line that is being typed out of view. */
  #resized() {
    const cursorTop = this.positionAt(this.input.selectionEnd).row * LINE_HEIGHT - this.input.scrollTop;
    const isPushedOut = this.input.clientHeight < cursorTop + LINE_HEIGHT && cursorTop < this.#height;
    if (isPushedOut && document.activeElement === this.input) this.#revealCursor();
    this.#height = this.input.clientHeight;
    this.#draw();
  }

  // Drawing

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.input;
    const first = Math.max(0, Math.floor(scrollTop / LINE_HEIGHT));
    const count = Math.min(this.lines.length - first, Math.ceil(clientHeight / LINE_HEIGHT) + 1);
    const rows = Array.from({ length: count }, (_, at) => first + at);
    const shift = first * LINE_HEIGHT - scrollTop;
    fill(this.#rows, rows.map((row) => this.#line(row)));
    fill(this.#gutter, html("div", { style: `margin-top: ${shift}px` }, rows.map((row) => this.#lineNumber(row))));
    this.#rows.style.cssText = `top: ${shift}px; left: ${-scrollLeft}px`;
  }

  /** @param {number} row */
  #line(row) {
    const text = this.lines[row];
    const underlines = this.#markers
      .filter((marker) => marker.row === row)
      .map((marker) => underlay(text, marker.from, marker.to, `mistake ${marker.severity}`));
    const tokens = tokenize(text, this.keywords).map((token) => html("span", { class: `token-${token.type}` }, token.text));
    const style = this.#highlightedRows.includes(row) ? "line ran" : "line";
    return html("div", { class: style, style: `height: ${LINE_HEIGHT}px`, "data-row": row }, underlines, tokens);
  }

  /** @param {number} row */
  #lineNumber(row) {
    const markers = this.#markers.filter((marker) => marker.row === row);
    const style = markers.map((marker) => marker.severity).join(" ");
    return html("div", { class: style, title: markers.map((marker) => marker.message).join("\n") || null }, row + 1);
  }

  /** @type {(position: Position) => DOMRect} Where the position is in the window. */
  rectangleOf({ row, column }) {
    const probe = underlay(this.lines[row], column, column, "");
    this.#rows.append(probe);
    const { left } = /** @type {Element} */ (probe.lastElementChild).getBoundingClientRect();
    probe.remove();
    const top = this.input.getBoundingClientRect().top + row * LINE_HEIGHT - this.input.scrollTop;
    return new DOMRect(left, top, 0, LINE_HEIGHT);
  }

  /** @type {(x: number, y: number) => Position | null} Where the token under a point of the window starts. */
  tokenAt(x, y) {
    const row = Math.floor((y - this.input.getBoundingClientRect().top + this.input.scrollTop) / LINE_HEIGHT);
    let column = 0;
    for (const token of this.#rows.querySelectorAll(`[data-row="${row}"] > span`)) {
      const text = token.textContent ?? "";
      if (x < token.getBoundingClientRect().right) return text.trim() ? { row, column } : null;
      column += text.length;
    }
    return null;
  }

  #revealCursor() {
    const { selectionStart, selectionEnd, selectionDirection, clientWidth, clientHeight } = this.input;
    const cursor = this.rectangleOf(this.positionAt(selectionDirection === "backward" ? selectionStart : selectionEnd));
    const { left, top } = this.input.getBoundingClientRect();
    const margin = 2 * LINE_HEIGHT;
    this.input.scrollBy(
      overshoot(cursor.left, left + margin, left + clientWidth - margin),
      overshoot(cursor.top, top, top + clientHeight - LINE_HEIGHT),
    );
    this.#draw();
  }

  // Undo

  /** @returns {UndoStep} */
  #present() {
    return { text: this.text, start: this.input.selectionStart, end: this.input.selectionEnd };
  }

  #beginUndoStep() {
    this.#undoSteps = [...this.#undoSteps.slice(1 - MOST_UNDO_STEPS), this.#present()];
    this.#redoSteps = [];
    this.#lastInput = { type: "", time: 0 };
  }

  /** @type {(from: UndoStep[], to: UndoStep[]) => void} */
  #restore(from, to) {
    const step = !this.input.readOnly && from.pop();
    if (!step) return;
    to.push(this.#present());
    this.#lastInput = { type: "", time: 0 };
    this.input.value = step.text;
    this.input.setSelectionRange(step.start, step.end);
    this.#edited();
    this.#revealCursor();
  }

  undo() {
    this.#restore(this.#undoSteps, this.#redoSteps);
  }

  redo() {
    this.#restore(this.#redoSteps, this.#undoSteps);
  }

  // Keys

  /** @param {InputEvent} event */
  #beforeInput(event) {
    const command = {
      historyUndo: () => this.undo(),
      historyRedo: () => this.redo(),
      insertLineBreak: () => this.#breakLine(),
    }[event.inputType];
    if (command) {
      event.preventDefault();
      command();
      return;
    }
    const isTypingOn = event.inputType === this.#lastInput.type && event.timeStamp - this.#lastInput.time < MILLISECONDS_OF_AN_UNDO_STEP;
    if (!isTypingOn) this.#beginUndoStep();
    this.#lastInput = { type: event.inputType, time: event.timeStamp };
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    // Tab indents, so the way out by keyboard is Escape and then Tab.
    const isLeaving = this.#mayLeave && event.key === "Tab";
    if (event.key !== "Shift") this.#mayLeave = event.key === "Escape";
    const command = {
      Tab: () => this.#indent(),
      "Shift+Tab": () => this.#changeLines((line) => line.replace(/^ {1,2}/, "")),
      Home: () => this.#goToIndent(false),
      "Shift+Home": () => this.#goToIndent(true),
      "Ctrl+/": () => this.#toggleComments(),
      "Ctrl+Shift+/": () => this.#toggleComments(),
      "Ctrl+z": () => this.undo(),
      "Ctrl+Shift+z": () => this.redo(),
      "Ctrl+y": () => this.redo(),
    }[shortcutOf(event)];
    if (!command || isLeaving || event.isComposing) return;
    event.preventDefault();
    command();
  }

  #breakLine() {
    const { selectionStart, selectionEnd } = this.input;
    const { row, column } = this.positionAt(selectionStart);
    const before = this.lines[row].slice(0, column);
    const opensABlock = /[:|]\s*$/.test(before);
    this.replace(selectionStart, selectionEnd, `\n${indentOf(before)}${opensABlock ? INDENT : ""}`);
  }

  #indent() {
    const { selectionStart, selectionEnd } = this.input;
    if (selectionStart < selectionEnd) this.#changeLines((line) => INDENT + line);
    else this.replace(selectionStart, selectionEnd, INDENT.slice(this.positionAt(selectionStart).column % INDENT.length));
  }

  #toggleComments() {
    const { first, last } = this.#selectedRows();
    const areComments = this.lines.slice(first, last + 1).every((line) => /^\s*(#|$)/.test(line));
    this.#changeLines((line) => (areComments ? line.replace(/# ?/, "") : line.replace(/\S/, "# $&")));
  }

  #selectedRows() {
    const { selectionStart, selectionEnd } = this.input;
    // A selection of whole lines ends at the start of the next one.
    return { first: this.positionAt(selectionStart).row, last: this.positionAt(Math.max(selectionStart, selectionEnd - 1)).row };
  }

  /** @param {(line: string) => string} change For each line that the selection touches. */
  #changeLines(change) {
    const { selectionStart, selectionEnd } = this.input;
    const { first, last } = this.#selectedRows();
    const start = this.offsetOf({ row: first, column: 0 });
    const end = this.offsetOf({ row: last, column: Infinity });
    const text = this.lines.slice(first, last + 1).map(change).join("\n");
    if (text === this.text.slice(start, end)) return;
    this.replace(start, end, text, "select");
    if (selectionStart < selectionEnd) return;
    const cursor = Math.max(start, selectionStart + text.length - (end - start));
    this.input.setSelectionRange(cursor, cursor);
  }

  /** @param {boolean} selects To the line's first word, or from there to its very start. */
  #goToIndent(selects) {
    const { selectionStart, selectionEnd, selectionDirection } = this.input;
    const [anchor, cursor] = selectionDirection === "backward" ? [selectionEnd, selectionStart] : [selectionStart, selectionEnd];
    const { row, column } = this.positionAt(cursor);
    const indent = indentOf(this.lines[row]).length;
    const target = this.offsetOf({ row, column: column === indent ? 0 : indent });
    const other = selects ? anchor : target;
    this.input.setSelectionRange(Math.min(other, target), Math.max(other, target), target < other ? "backward" : "forward");
    this.#revealCursor();
  }
}

/** @type {(event: KeyboardEvent) => string} Such as `Ctrl+Shift+z`. The Command key counts as Ctrl. */
export function shortcutOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const isOfAnotherScript = /^\P{ASCII}$/u.test(key) && code.startsWith("Key");
  const name = isOfAnotherScript ? code.slice("Key".length) : key;
  const parts = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name.length === 1 ? name.toLowerCase() : name];
  return parts.filter(Boolean).join("+");
}

/** @type {(line: string) => string} */
const indentOf = (line) => line.match(/^ */)?.[0] ?? "";

/** @type {(value: number, least: number, most: number) => number} How far the value lies outside the range. */
const overshoot = (value, least, most) => value - Math.max(least, Math.min(value, most));

/** @type {(line: string, from: number, to: number, style: string) => HTMLElement} An unseen copy of the line puts the span in its place. */
function underlay(line, from, to, style) {
  return html("div", { class: "underlay" }, line.slice(0, from), html("span", { class: style }, line.slice(from, to) || " "));
}
