// <https://nodejs.org/api/repl.html#class-replserver>. The command's own prompt is one of these too: see `main.js`.

const { Interface } = require("readline");
const { inspect } = require("util");
const { showsColors } = require("internal/console/color-depth");
const { codedError, invalidValue, validate } = require("internal/errors");
const { warnOfPendingDeprecation } = require("internal/process/warnings");
const { standardCommands } = require("internal/repl/commands");
const { complete } = require("internal/repl/complete");
const { Recoverable, describeUncaught, guardListeners, runCatching, withoutCallers } = require("internal/repl/errors");
const { compile } = require("internal/repl/evaluate");
const { keepHistory } = require("internal/repl/history");
const { runStoppably, watchJobs } = require("internal/repl/interrupt");
const { Preview } = require("internal/repl/preview");
const { makeContext, scopeOf } = require("internal/repl/scope");
const { nextTick } = require("internal/ticks");
const { handleUncaught, state: uncaught } = require("internal/uncaught");

const REPL_MODE_SLOPPY = Symbol("repl-sloppy");
const REPL_MODE_STRICT = Symbol("repl-strict");
/** The option that marks the command's own prompt, which has the whole process to itself. */
const STANDALONE = Symbol("standalone");
const CONTINUATION_PROMPT = "| ";
const COMMAND = /^\s*\.([a-z_$]\S*)\s*(.*?)\s*$/is;

const writer = (value) => inspect(value, writer.options);
writer.options = { ...inspect.defaultOptions, showProxy: true };

const interruption = () => codedError(Error, "ERR_SCRIPT_EXECUTION_INTERRUPTED", "Script execution was interrupted by `SIGINT`");

/** It numbers the inputs of all REPLs, since their stacks can mix. */
let inputCount = 0;

/** Old programs pass the options one after another. */
function optionsFrom([first, stream, evaluate, useGlobal, ignoreUndefined, replMode]) {
  const options = Object(first) === first ? { ...first } : { prompt: first, stream, eval: evaluate, useGlobal, ignoreUndefined, replMode };
  const both = options.stream ?? options.socket ?? process;
  options.input ??= both.stdin ?? both;
  options.output ??= both.stdout ?? both;
  if (options.breakEvalOnSigint && options.eval) throw codedError(TypeError, "ERR_INVALID_REPL_EVAL_CONFIG", 'Cannot specify both "breakEvalOnSigint" and "eval" for REPL');
  if (options.handleError !== undefined) validate.function(options.handleError, "options.handleError");
  return options;
}

class REPLServer extends Interface {
  #options;
  #prompt;
  #preview;
  /** The lines of an unfinished input, each with its line break. */
  #unfinished = "";
  /** @type {{ abandon(): void } | undefined} Stands for the input that is awaiting. */
  #awaiting;
  /** The lines that have come meanwhile. */
  #queued = [];
  /** @type {{ isDue: boolean } | undefined} While Ctrl+C can stop code, the terminal echoes keys itself. So the prompt waits. */
  #heldPrompt;
  #wasInterrupted = false;
  /** `_` and `_error`, until the program takes a name for itself, as for lodash. */
  #recent = new Map();

  constructor(...args) {
    const options = optionsFrom(args);
    const { input, output, terminal, historySize, prompt = "> " } = options;
    super({ input, output, terminal, historySize, prompt, completer: options.completer });
    [this.#options, this.#prompt] = [options, prompt];
    Object.assign(this, {
      useColors: Boolean(options.useColors ?? (this.terminal && showsColors(output))),
      useGlobal: Boolean(options.useGlobal),
      ignoreUndefined: Boolean(options.ignoreUndefined),
      replMode: options.replMode ?? REPL_MODE_SLOPPY,
      breakEvalOnSigint: Boolean(options.breakEvalOnSigint),
      editorMode: false,
      eval: options.eval ?? ((...evalArguments) => this.#defaultEval(...evalArguments)),
      writer: options.writer ?? writer,
      commands: { __proto__: null },
    });
    this.completer ??= (line, callback) => callback(null, complete(scopeOf(this.context), line, this.lines));
    if (this.writer === writer) writer.options.colors = this.useColors;
    if (options.preview && this.terminal) this.#preview = new Preview(this);
    Object.assign(this.commands, standardCommands(this, { evaluate: (source) => this.#evaluate(source), startEditor: () => this.#startEditor() }));
    this.resetContext();

    // The command's own prompt also outlives the errors of code that no input has started.
    if (options[STANDALONE]) uncaught.addedCaptureCallbacks.unshift((error) => this.#report(error));
    else this.once("close", guardListeners());
    this.on("line", (line) => (this.#awaiting === undefined ? this.#accept(`${line ?? ""}`) : this.#queued.push(line)));
    this.on("SIGINT", () => this.#interrupt());
    this.once("close", () => nextTick(() => this.#awaiting === undefined && this.emit("exit")));
    this.displayPrompt();
  }

  get inputStream() {
    return this.#deprecatedStream(this.input);
  }

  get outputStream() {
    return this.#deprecatedStream(this.output);
  }

  #deprecatedStream(stream) {
    warnOfPendingDeprecation("DEP0141", "repl.inputStream and repl.outputStream are deprecated. Use repl.input and repl.output instead");
    return stream;
  }

  createContext() {
    return makeContext(this.useGlobal, this.output);
  }

  resetContext() {
    this.context = this.createContext();
    this.lines = [];
    for (const name of ["_", "_error"]) {
      this.#recent.set(name, undefined);
      const set = (value) => {
        this.#recent.delete(name);
        Object.defineProperty(this.context, name, { value, writable: true, configurable: true });
        this.output.write(`Expression assignment to ${name} now disabled.\n`);
      };
      Reflect.defineProperty(this.context, name, { get: () => this.#recent.get(name), set, configurable: true });
    }
    this.emit("reset", this.context);
  }

  defineCommand(keyword, command) {
    const { help, action } = typeof command === "function" ? { action: command } : command;
    this.commands[keyword] = { help, action: validate.function(action, "cmd.action") };
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
    super.setPrompt(prompt);
  }

  displayPrompt(preserveCursor) {
    if (this.#heldPrompt !== undefined) this.#heldPrompt.isDue = true;
    if (this.closed || this.#heldPrompt !== undefined) return;
    super.setPrompt(this.editorMode ? "" : this.#unfinished === "" ? this.#prompt : CONTINUATION_PROMPT);
    this.prompt(preserveCursor);
  }

  clearBufferedCommand() {
    this.#unfinished = "";
  }

  complete(line, callback) {
    if (this.completer.length === 2) this.completer(line, callback);
    else callback(null, this.completer(line));
  }

  setupHistory(given = {}, callback = undefined) {
    const { filePath, size = this.historySize, removeHistoryDuplicates = false, onHistoryFileLoaded = callback } = typeof given === "string" ? { filePath: given } : given;
    Object.assign(this, { historySize: validate.integer(size, "size", 0), removeHistoryDuplicates });
    keepHistory(this, filePath);
    if (typeof onHistoryFileLoaded === "function") nextTick(onHistoryFileLoaded, null, this);
  }

  _ttyWrite(text, key) {
    this.#preview?.hide();
    if (this.editorMode && key?.ctrl && key.name === "d") return this.#finishEditor();
    super._ttyWrite(text, key);
    return this.closed ? undefined : this.#preview?.show();
  }

  #accept(line) {
    this.#wasInterrupted = false;
    if (this.editorMode) return void (this.#unfinished += `${line}\n`);
    const [, keyword, rest] = COMMAND.exec(line) ?? [];
    if (keyword in this.commands) return void this.commands[keyword].action.call(this, rest);
    // Within an input, such a line goes on with a chain of calls.
    if (keyword === undefined || this.#unfinished !== "") return this.#evaluate(this.#unfinished + line);
    this.output.write("Invalid REPL keyword\n");
    return this.displayPrompt();
  }

  #evaluate(source) {
    this.#unfinished = "";
    this.#run(() => this.eval(`${source}\n`, this.context, `REPL${++inputCount}`, (...outcome) => this.#conclude(source, outcome)));
  }

  /** For all that may run the program's code, which printing a value can. */
  #run(work) {
    const attempt = () => {
      try {
        runCatching((error) => this.#report(error), work);
      } catch (error) {
        this.#fail(error);
      }
    };
    if (!this.breakEvalOnSigint || this.#heldPrompt !== undefined) return attempt();
    const held = (this.#heldPrompt = { isDue: false });
    const isStopped = !runStoppably(this.input, attempt);
    this.#heldPrompt = undefined;
    if (isStopped) return this.#fail(interruption());
    return held.isDue ? this.displayPrompt() : undefined;
  }

  /** The callback of an `eval`. */
  #conclude(source, [error, ...values]) {
    if (error instanceof Recoverable) {
      this.#unfinished = `${source}\n`;
      return this.displayPrompt();
    }
    if (error) return this.#fail(error);
    if (source.trim() !== "") this.lines.push(source);
    if (values.length > 0 && !(this.ignoreUndefined && values[0] === undefined)) {
      if (this.#recent.has("_")) this.#recent.set("_", values[0]);
      const text = `${this.writer(values[0])}`;
      this.output.write(`${Error.isError(values[0]) ? withoutCallers(text) : text}\n`);
    }
    return this.displayPrompt();
  }

  #defaultEval(code, context, name, callback) {
    if (code.trim() === "") return callback(null);
    let input, outcome;
    try {
      input = compile(scopeOf(context), code.replace(/\n$/, ""), name, this.replMode === REPL_MODE_STRICT);
      // An input that awaits also starts as a job, so that Ctrl+C finds no gap between its start and the rest.
      outcome = input?.isAsync ? Promise.resolve().then(input.run) : input?.run();
    } catch (error) {
      // A callback would take a thrown `null` for success.
      return error ? callback(error) : this.#fail(error);
    }
    if (input === undefined) return callback(new Recoverable(new SyntaxError("Unexpected end of input")));
    return input.isAsync ? this.#await(outcome, callback) : callback(null, outcome[0]);
  }

  #await(promise, callback) {
    const finish = (conclude) => {
      if (this.#awaiting !== turn || turn.isOver) return;
      turn.isOver = true;
      // A tick comes after all of the jobs, when the terminal is raw again.
      nextTick(() => {
        stopWatching?.();
        this.#awaiting = undefined;
        const wasClosed = this.closed;
        this.#run(conclude);
        while (this.#awaiting === undefined && this.#queued.length > 0) this.#accept(this.#queued.shift());
        // The input ended during the wait, which has put off this event.
        if (wasClosed && this.#awaiting === undefined) this.emit("exit");
      });
    };
    const abandon = () => {
      this.#queued = [];
      finish(() => this.#fail(interruption()));
    };
    const turn = (this.#awaiting = { abandon, isOver: false });
    const stopWatching = this.breakEvalOnSigint ? watchJobs(this.input, abandon) : undefined;
    promise.then(([value]) => finish(() => callback(null, value)), (error) => finish(() => (error ? callback(error) : this.#fail(error))));
  }

  #fail(error) {
    if (this.#report(error)) return;
    runCatching(undefined, () => handleUncaught(error));
    this.displayPrompt();
  }

  /** False if the error is for the process to handle. */
  #report(error) {
    const { handleError, [STANDALONE]: isStandalone } = this.#options;
    const choice = handleError === undefined ? "print" : handleError(error);
    if (!["print", "ignore", "unhandled"].includes(choice)) throw invalidValue("handleError", choice, "must return 'print', 'ignore' or 'unhandled'");
    if (choice === "unhandled" || (isStandalone && process.listenerCount("uncaughtException") > 0)) return false;
    if (choice === "print") {
      if (this.#recent.has("_error")) this.#recent.set("_error", error);
      this.output.write(`${describeUncaught(error, (value) => this.writer(value))}\n`);
    }
    this.displayPrompt();
    return true;
  }

  #interrupt() {
    const isIdle = this.#awaiting === undefined && this.#unfinished === "" && this.line === "" && !this.editorMode;
    if (isIdle && this.#wasInterrupted) return this.close();
    this.#wasInterrupted = isIdle;
    this.#unfinished = "";
    this.editorMode = false;
    this.clearLine();
    if (this.#awaiting !== undefined) return this.#awaiting.abandon();
    if (isIdle) this.output.write("(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n");
    return this.displayPrompt();
  }

  #startEditor() {
    this.editorMode = true;
    super.setPrompt("");
    this.output.write("// Entering editor mode (Ctrl+D to finish, Ctrl+C to cancel)\n");
  }

  #finishEditor() {
    const source = this.#unfinished + this.line;
    this.editorMode = false;
    this.clearLine();
    this.#evaluate(source);
  }
}

module.exports = { REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, STANDALONE, writer };
