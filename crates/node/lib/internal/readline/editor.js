// Editing a line on a terminal. The text and the cursor are the interface's `line` and `cursor`, which programs may change.

const { stripEscapes, widthOf } = require("internal/inspect/style");
const { sequences } = require("internal/readline/cursor");

const MAX_UNDO = 1000;
const MAX_KILLED = 32;

/** The editor's method for each key. "C-" is Ctrl and "M-" is Meta. */
const BINDINGS = {
  __proto__: null,
  left: "left", "C-b": "left", right: "right", "C-f": "right", home: "home", "C-a": "home", end: "end", "C-e": "end",
  "C-left": "wordLeft", "M-left": "wordLeft", "M-b": "wordLeft", "C-right": "wordRight", "M-right": "wordRight", "M-f": "wordRight",
  up: "older", "C-p": "older", down: "newer", "C-n": "newer",
  backspace: "eraseLeft", "C-h": "eraseLeft", delete: "eraseRight", "C-d": "eraseOrClose", "C-u": "killToStart", "C-k": "killToEnd",
  "C-w": "killWordLeft", "C-backspace": "killWordLeft", "M-backspace": "killWordLeft",
  "M-d": "killWordRight", "C-delete": "killWordRight", "M-delete": "killWordRight",
  "C-y": "yank", "M-y": "yankOlder", "\x1f": "undo", "\x1e": "redo", "C-l": "clearScreen", "C-c": "interrupt", "C-z": "suspend",
  return: "submit", enter: "submit", tab: "tab",
};

const wordLengthAtStart = (characters) => /^\s*(?:[\p{L}\p{N}_]+|[^\p{L}\p{N}_\s]+)?/u.exec(characters)[0].length;

class Editor {
  #owner;
  #onLine;
  #onQuit;
  /** How many rows the cursor is below the start of the prompt. */
  #row = 0;
  /** The texts that were deleted, newest first, and which of them was last put back. */
  #killed = [];
  #yankIndex = -1;
  #undone = [];
  #edits = [];
  #lastAction;
  /** What was typed before the history was entered. Only entries that start with it are offered. */
  #draft = "";
  /** Keys that came while a completion was awaited. */
  #heldKeys = null;

  constructor(owner, onLine, onQuit) {
    this.#owner = owner;
    this.#onQuit = onQuit;
    this.#onLine = onLine;
  }

  /** Where the cursor is after writing a text from the start of a row. */
  positionAfter(text) {
    const { columns, tabSize } = this.#owner;
    let [cols, rows] = [0, 0];
    let isWrapped = false;
    for (const character of stripEscapes(text)) {
      const width = character === "\t" ? tabSize - (cols % tabSize) : widthOf(character);
      if (character === "\n") [cols, rows] = [0, isWrapped ? rows : rows + 1];
      else if (cols + width > columns) [cols, rows] = [width, rows + 1];
      else cols += width;
      isWrapped = cols === columns;
      if (isWrapped) [cols, rows] = [0, rows + 1];
    }
    return { cols, rows };
  }

  #send(text) {
    if (text !== "") this.#owner.output?.write(text);
  }

  refresh() {
    const owner = this.#owner;
    const text = owner.getPrompt() + owner.line;
    const [end, cursor] = [this.positionAfter(text), owner.getCursorPos()];
    this.#send(sequences.moveCursor(0, -this.#row) + sequences.cursorTo(0) + sequences.clearScreenDown());
    owner._writeToOutput(text);
    // A terminal starts a new row only when something is written to it.
    if (end.cols === 0 && end.rows > 0) owner._writeToOutput(" ");
    this.#send(sequences.cursorTo(cursor.cols) + sequences.moveCursor(0, cursor.rows - end.rows));
    this.#row = cursor.rows;
  }

  #moveTo(index) {
    const owner = this.#owner;
    const from = owner.getCursorPos();
    owner.cursor = Math.max(0, Math.min(index, owner.line.length));
    const to = owner.getCursorPos();
    this.#send(sequences.moveCursor(to.cols - from.cols, to.rows - from.rows));
    this.#row = to.rows;
  }

  #replace(start, end, text) {
    const owner = this.#owner;
    const { line, cursor } = owner;
    if (start === end && text === "") return;
    if (this.#edits.push({ line, cursor }) > MAX_UNDO) this.#edits.shift();
    this.#undone.length = 0;
    owner.line = line.slice(0, start) + text + line.slice(end);
    owner.cursor = start + text.length;
    const appendsInRow = start === line.length && cursor === start && (owner.columns === Infinity || owner.getCursorPos().rows === this.#row);
    if (appendsInRow) owner._writeToOutput(text);
    else this.refresh();
  }

  #kill(start, end) {
    const text = this.#owner.line.slice(start, end);
    if (text !== "" && text !== this.#killed[0] && this.#killed.unshift(text) > MAX_KILLED) this.#killed.pop();
    this.#replace(start, end, "");
  }

  #restore(from, to) {
    const { line, cursor } = this.#owner;
    if (from.length === 0) return;
    to.push({ line, cursor });
    Object.assign(this.#owner, from.pop());
    this.refresh();
  }

  get #cursor() {
    return this.#owner.cursor;
  }

  get #previous() {
    return Math.max(0, this.#cursor - (this.#owner.line.codePointAt(this.#cursor - 2) > 0xffff ? 2 : 1));
  }

  get #next() {
    return Math.min(this.#owner.line.length, this.#cursor + (this.#owner.line.codePointAt(this.#cursor) > 0xffff ? 2 : 1));
  }

  get #wordStart() {
    return this.#cursor - wordLengthAtStart([...this.#owner.line.slice(0, this.#cursor)].reverse().join(""));
  }

  get #wordEnd() {
    const rest = this.#owner.line.slice(this.#cursor);
    return this.#owner.line.length - rest.slice(wordLengthAtStart(rest)).trimStart().length;
  }

  press(text, key) {
    if (this.#heldKeys !== null) return void this.#heldKeys.push([text, key]);
    const prefix = key.ctrl ? "C-" : key.meta ? "M-" : "";
    const action = BINDINGS[prefix + (key.name ?? key.sequence)];
    const isRestOfNewline = key.name === "enter" && this.#lastAction === "return";
    const last = this.#lastAction;
    this.#lastAction = key.name === "return" ? key.name : action;
    if (action !== "older" && action !== "newer") this.#owner.historyIndex = -1;
    if (action !== "yankOlder") this.#yankIndex = -1;
    if (isRestOfNewline) return;
    if (action !== undefined) return void this[action](last === action);
    if (prefix !== "" || typeof text !== "string") return;
    text.split(/\r\n?|\n/).forEach((part, index) => {
      if (index > 0) this.submit();
      this.insert(part);
    });
  }

  insert(text) { this.#replace(this.#cursor, this.#cursor, text); }
  left() { this.#moveTo(this.#previous); }
  right() { this.#moveTo(this.#next); }
  home() { this.#moveTo(0); }
  end() { this.#moveTo(Infinity); }
  wordLeft() { this.#moveTo(this.#wordStart); }
  wordRight() { this.#moveTo(this.#wordEnd); }
  eraseLeft() { this.#replace(this.#previous, this.#cursor, ""); }
  eraseRight() { this.#replace(this.#cursor, this.#next, ""); }
  killToStart() { this.#kill(0, this.#cursor); }
  killToEnd() { this.#kill(this.#cursor, this.#owner.line.length); }
  killWordLeft() { this.#kill(this.#wordStart, this.#cursor); }
  killWordRight() { this.#kill(this.#cursor, this.#wordEnd); }
  undo() { this.#restore(this.#edits, this.#undone); }
  redo() { this.#restore(this.#undone, this.#edits); }
  older() { this.#recall(1); }
  newer() { this.#recall(-1); }

  yank() {
    if (this.#killed.length > 0) this.insert(this.#killed[(this.#yankIndex = 0)]);
  }

  /** Straight after a yank, puts an earlier deletion in its place. */
  yankOlder() {
    if (this.#yankIndex < 0) return;
    const start = this.#cursor - this.#killed[this.#yankIndex].length;
    this.#yankIndex = (this.#yankIndex + 1) % this.#killed.length;
    this.#replace(start, this.#cursor, this.#killed[this.#yankIndex]);
  }

  eraseOrClose() {
    if (this.#owner.line === "") this.#onQuit("Ctrl+D");
    else this.eraseRight();
  }

  clearScreen() {
    this.#send(sequences.cursorTo(0, 0) + sequences.clearScreenDown());
    this.#row = 0;
    this.refresh();
  }

  interrupt() {
    if (!this.#owner.emit("SIGINT")) this.#onQuit("Ctrl+C");
  }

  suspend() {
    const owner = this.#owner;
    if (owner.emit("SIGTSTP")) return;
    owner.input.setRawMode?.(false);
    // This returns when the process is continued.
    process.kill(process.pid, "SIGTSTP");
    owner.input.setRawMode?.(true);
    owner.emit("SIGCONT");
    this.refresh();
  }

  #recall(step) {
    const owner = this.#owner;
    const { history } = owner;
    if (owner.historyIndex < 0) this.#draft = owner.line;
    let index = owner.historyIndex + step;
    while (index in history && (!history[index].startsWith(this.#draft) || history[index] === owner.line)) index += step;
    if (index >= history.length || index < -1) return;
    owner.historyIndex = index;
    this.#replace(0, owner.line.length, history[index] ?? this.#draft);
  }

  #remember(line) {
    const { history, historySize, removeHistoryDuplicates } = this.#owner;
    if (line.trim() === "" || historySize === 0) return;
    if (history[0] !== line) {
      if (removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
      if (history.unshift(line) > historySize) history.pop();
    }
    this.#owner.emit("history", history);
  }

  /** Leaves the line on the screen, and starts an empty one below it. */
  startNewLine() {
    this.end();
    this.#owner._writeToOutput("\r\n");
    Object.assign(this.#owner, { line: "", cursor: 0 });
    this.#row = this.#edits.length = this.#undone.length = 0;
  }

  submit() {
    const { line } = this.#owner;
    this.#remember(line);
    this.startNewLine();
    this.#onLine(line);
  }

  tab(isRepeated) {
    const owner = this.#owner;
    if (typeof owner.completer !== "function" || owner.isCompletionEnabled === false) return this.insert("\t");
    this.#heldKeys = [];
    const finish = (error, result) => {
      const held = this.#heldKeys ?? [];
      this.#heldKeys = null;
      if (error) owner._writeToOutput(`Tab completion error: ${require("internal/inspect/inspect").inspect(error)}`);
      else this.#complete(result?.[0]?.filter(Boolean) ?? [], result?.[1] ?? "", isRepeated);
      for (const [text, key] of held) this.press(text, key);
    };
    const typed = owner.line.slice(0, owner.cursor);
    if (owner.completer.length === 2) return owner.completer(typed, finish);
    const result = owner.completer(typed);
    if (typeof result?.then === "function") result.then((value) => finish(null, value), finish);
    else finish(null, result);
  }

  #complete(choices, stem, listsChoices) {
    if (choices.length === 0) return;
    let common = choices[0];
    for (const choice of choices) while (!choice.startsWith(common)) common = common.slice(0, -1);
    if (common.length > stem.length && common.startsWith(stem)) return this.insert(common.slice(stem.length));
    if (common.length >= stem.length && common !== stem) return this.#replace(Math.max(0, this.#cursor - stem.length), this.#cursor, common);
    if (!listsChoices) return;
    const width = choices.reduce((most, choice) => Math.max(most, widthOf(choice)), 0) + 2;
    const perRow = Number.isFinite(this.#owner.columns) ? Math.floor(this.#owner.columns / width) || 1 : 1;
    const cells = choices.map((choice, index) => choice + ((index + 1) % perRow === 0 ? "\r\n" : " ".repeat(width - widthOf(choice))));
    const { cursor } = this.#owner;
    this.end();
    this.#owner._writeToOutput(`\r\n${cells.join("").trimEnd()}\r\n\r\n`);
    [this.#owner.cursor, this.#row] = [cursor, 0];
    this.refresh();
  }
}

module.exports = { Editor };
