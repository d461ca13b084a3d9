// What the callback and promise forms of `readline.Interface` share.

const EventEmitter = require("events");
const { AbortError, codedError, invalidValue, outOfRange, validate } = require("internal/errors");
const { onAbort } = require("internal/events/target");
const { extend } = require("internal/extend");
const { Editor } = require("internal/readline/editor");
const { ESCAPE_TIMEOUT, emitKeypressEvents } = require("internal/readline/keys");
const { listenToAll } = require("internal/stream/base");
const { nextTick } = require("internal/ticks");
const { StringDecoder } = require("string_decoder");

const STATE = Symbol("readline");
const LINE_END = /\r\n?|[\n\u2028\u2029]/;

function Interface(input, output, completer, terminal) {
  EventEmitter.call(this);
  const options = input?.input ? input : { input, output, completer, terminal };
  const { history = [], historySize = 30, prompt = "> ", tabSize = 8, signal } = options;
  if (options.completer !== undefined && typeof options.completer !== "function") throw invalidValue("completer", options.completer);
  if (!(validate.number(historySize, "historySize") >= 0)) throw outOfRange("historySize", ">= 0", historySize);
  const { escapeCodeTimeout = ESCAPE_TIMEOUT } = options;
  if (!Number.isFinite(escapeCodeTimeout)) throw invalidValue("input.escapeCodeTimeout", escapeCodeTimeout);
  Object.assign(this, {
    input: options.input,
    output: options.output,
    completer: options.completer,
    terminal: Boolean(options.terminal ?? options.output?.isTTY),
    history: validate.array(history, "history"),
    historySize,
    historyIndex: -1,
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(100, options.crlfDelay ?? 0),
    escapeCodeTimeout,
    tabSize: validate.integer(tabSize, "tabSize", 1),
    line: "",
    cursor: 0,
    paused: false,
    _prompt: prompt,
  });
  const editor = new Editor(this, (line) => deliver(this, line), (key) => quit(this, key));
  const state = (this[STATE] = { editor, decoder: new StringDecoder("utf8"), partial: "", returnTime: -1, question: null });

  const onEnd = () => {
    const rest = this.terminal ? this.line : state.partial + state.decoder.end();
    if (rest !== "") deliver(this, rest);
    this.close();
  };
  const rows = [[this.input, "error", (error) => this.emit("error", error)], [this.input, "end", onEnd]];
  if (this.terminal) {
    emitKeypressEvents(this.input, this);
    rows.push([this.input, "keypress", (text, key) => this._ttyWrite(text, key)]);
    if (this.output) rows.push([this.output, "resize", () => this._refreshLine()]);
    this.input.setRawMode?.(true);
  } else {
    rows.push([this.input, "data", (chunk) => splitLines(this, chunk)]);
  }
  this.once("close", listenToAll(rows));
  if (validate.abortSignal(signal, "options.signal")?.aborted) nextTick(() => this.close());
  else if (signal) this.once("close", onAbort(signal, () => this.close())[Symbol.dispose]);
  this.input.resume();
}

function deliver(reader, line) {
  const { question } = reader[STATE];
  if (question === null) return void reader.emit("line", line);
  question.withdraw();
  question.onAnswer(line);
}

/** A question that is still open must not leave its promise pending for ever. */
function quit(reader, key) {
  const { question } = reader[STATE];
  reader.close();
  question?.onCancel(new AbortError(`Aborted with ${key}`));
}

function splitLines(reader, chunk) {
  const state = reader[STATE];
  const text = state.decoder.write(chunk);
  if (text === "") return;
  const continuesNewline = text[0] === "\n" && state.returnTime >= 0 && Date.now() - state.returnTime <= reader.crlfDelay;
  state.returnTime = text.endsWith("\r") ? Date.now() : -1;
  const lines = (continuesNewline ? text.slice(1) : text).split(LINE_END);
  lines[0] = state.partial + lines[0];
  state.partial = lines.pop();
  for (const line of lines) deliver(reader, line);
}

function requireOpen(reader) {
  if (reader.closed) throw codedError(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
}

/** Shows `query`, and gives the next line to `onAnswer` instead of to the "line" event. */
function ask(reader, query, signal, onAnswer, onCancel) {
  const state = reader[STATE];
  const cancel = () => onCancel(new AbortError(undefined, { cause: signal.reason }));
  if (validate.abortSignal(signal, "options.signal")?.aborted) return cancel();
  requireOpen(reader);
  if (state.question === null) {
    const prompt = reader.getPrompt();
    const withdraw = () => {
      subscription?.[Symbol.dispose]();
      state.question = null;
      reader.setPrompt(prompt);
    };
    const subscription = signal && onAbort(signal, () => (withdraw(), reader.clearLine(), cancel()));
    state.question = { onAnswer, onCancel, withdraw };
    reader.setPrompt(query);
  }
  reader.prompt();
}

const isEditing = (reader) => reader.terminal && process.env.TERM !== "dumb";

extend(Interface, EventEmitter, {
  get columns() {
    return this.output?.columns || Infinity;
  },

  setPrompt(prompt) {
    this._prompt = prompt;
  },

  getPrompt() {
    return this._prompt;
  },

  prompt(preserveCursor) {
    if (this.paused && !this.closed) this.resume();
    if (!isEditing(this)) return this._writeToOutput(this._prompt);
    if (!preserveCursor) this.cursor = 0;
    this._refreshLine();
  },

  write(data, key) {
    requireOpen(this);
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(data, key);
    else if (data != null) splitLines(this, data);
  },

  pause() {
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  },

  resume() {
    if (!this.paused || this.closed) return this;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  },

  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit("close");
  },

  getCursorPos() {
    return this[STATE].editor.positionAfter(this._prompt + this.line.slice(0, this.cursor));
  },

  clearLine() {
    this[STATE].editor.startNewLine();
  },

  // Undocumented, but prompt packages call these and replace them.
  _writeToOutput(text) {
    this.output?.write(text);
  },

  _refreshLine() {
    this[STATE].editor.refresh();
  },

  _ttyWrite(text, key) {
    this[STATE].editor.press(text, key ?? {});
  },

  _getCursorPos() {
    return this.getCursorPos();
  },

  [Symbol.dispose]() {
    this.close();
  },

  [Symbol.asyncIterator]() {
    if (this.closed && this[STATE].lines === undefined) return (async function* () {})();
    const events = (this[STATE].lines ??= EventEmitter.on(this, "line", { close: ["close"], highWaterMark: 1024 }));
    return {
      next: () => events.next().then(({ value, done }) => ({ value: value?.[0], done })),
      return: () => events.return(),
      [Symbol.asyncIterator]() {
        return this;
      },
    };
  },
});

module.exports = { Interface, ask };
