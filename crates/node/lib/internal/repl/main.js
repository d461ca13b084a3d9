// The interactive prompt.

const fs = require("fs");
const readline = require("readline");
const { inspect } = require("util");
const { withoutRuntimeFrames } = require("internal/inspect/frames");
const { onSignal } = require("internal/process/signals");
const { complete } = require("internal/repl/complete");
const { compile } = require("internal/repl/evaluate");
const { openHistory } = require("internal/repl/history");
const { watchJobs } = require("internal/repl/interrupt");
const { nextTick } = require("internal/ticks");

const HELP = `.break   Discard the lines of an unfinished input
.exit    Leave, as Ctrl+D does
.help    Print this
.load    Run a file
.save    Write what has been run to a file`;

/** The frame of an input's top level, which says nothing new. */
const INPUT_FRAME = /^(?:async )?REPL\d+:\d+:\d+$/;

class Session {
  /** The lines of an unfinished input. */
  #lines = [];
  #inputs = [];
  /** Lines wait for the `await` of an earlier one. */
  #waiting = [];
  /** @type {{ stopWatching?: () => void } | undefined} Stands for the line that is running or awaiting. */
  #turn;
  #isClosed = false;
  #lastValue;
  #wasInterrupted = false;

  constructor(input, output) {
    const terminal = Boolean(input.isTTY && output.isTTY);
    const history = terminal ? openHistory((text) => this.#print(text)) : undefined;
    const completer = (line) => complete(line, this.#inputs);
    Object.assign(this, { output, colors: terminal && output.hasColors() });
    this.reader = readline.createInterface({ input, output, terminal, completer, history: history?.entries, historySize: history?.size });
    this.reader.on("history", (entries) => history?.save(entries));
    this.reader.on("line", (line) => {
      this.#waiting.push(line);
      this.#startTurn();
    });
    this.reader.on("SIGINT", () => this.#interrupt());
    // A signal that just misses the running code must not end the session.
    if (terminal) onSignal("SIGINT", () => process.listenerCount("SIGINT") === 0 && this.#interrupt());
    this.reader.on("close", () => {
      this.#isClosed = true;
      if (terminal) process.exit();
    });
    process.on("uncaughtException", (error) => (this.#report(error), this.prompt()));
  }

  #print(text) {
    process.stdout.write(`${text}\n`);
  }

  #startTurn() {
    if (this.#turn !== undefined || this.#waiting.length === 0) return;
    const line = this.#waiting.shift();
    const turn = (this.#turn = {});
    if (this.reader.terminal) turn.stopWatching = watchJobs(this.reader.input, () => this.#abandonTurn());
    Promise.resolve()
      .then(() => this.#accept(line))
      .then((result) => result !== undefined && this.#turn === turn && this.#answer(result[0]))
      .catch((error) => this.#report(error))
      // A tick comes after all of the jobs, when the terminal is raw again.
      .finally(() => nextTick(() => this.#endTurn(turn)));
  }

  #endTurn(turn) {
    if (this.#turn !== turn) return;
    this.#turn = undefined;
    turn.stopWatching?.();
    this.prompt();
    this.#startTurn();
  }

  /** Gives up on the line that is running or awaiting, and on those typed after it. */
  #abandonTurn() {
    const turn = (this.#turn = { ...this.#turn });
    this.#waiting = [];
    this.#print("\nInterrupted");
    nextTick(() => this.#endTurn(turn));
  }

  prompt() {
    if (this.#isClosed) return;
    this.reader.setPrompt(this.#lines.length > 0 ? "... " : "> ");
    this.reader.prompt();
  }

  #show(value) {
    return withoutRuntimeFrames(inspect(value, { colors: this.colors }), (frame) => INPUT_FRAME.test(frame));
  }

  #answer(value) {
    // A program that has taken the name for itself, as for lodash, keeps it.
    if (Object.is(globalThis._, this.#lastValue)) globalThis._ = this.#lastValue = value;
    this.#print(this.#show(value));
  }

  #report(error) {
    globalThis._error = error;
    // An error whose stack has no frames is shown in brackets.
    this.#print(`Uncaught ${Error.isError(error) ? this.#show(error).replace(/^\[(.*)\]$/s, "$1") : this.#show(error)}`);
  }

  #interrupt() {
    const isIdle = this.#turn === undefined && this.#lines.length === 0 && this.reader.line === "";
    if (isIdle && this.#wasInterrupted) return this.reader.close();
    this.#wasInterrupted = isIdle;
    this.#lines = [];
    this.reader.write(null, { ctrl: true, name: "e" });
    this.reader.write(null, { ctrl: true, name: "u" });
    if (this.#turn !== undefined) return this.#abandonTurn();
    this.#print(isIdle ? "\n(To exit, press Ctrl+C again or Ctrl+D or type .exit)" : "");
    return this.prompt();
  }

  /** Gives a promise of the result in an array, if the line has one. */
  #accept(line) {
    this.#wasInterrupted = false;
    const [, command, file] = /^\.(break|exit|help|load|save)\b\s*(.*)$/.exec(line.trim()) ?? [];
    if (command === "exit") process.exit();
    else if (command === "break") this.#lines = [];
    else if (command === "help") this.#print(HELP);
    else if (command === "save") fs.writeFileSync(file, this.#inputs.join("\n"));
    else if (command === "load") return this.#evaluate(fs.readFileSync(file, "utf8"));
    else if (line.trim() !== "" || this.#lines.length > 0) return this.#evaluate([...this.#lines, line].join("\n"));
    return undefined;
  }

  async #evaluate(input) {
    this.#lines = [];
    const run = compile(input, `REPL${this.#inputs.length + 1}`);
    if (run === undefined) return void (this.#lines = [input]);
    this.#inputs.push(input);
    return (await run()) ?? [undefined];
  }
}

function start() {
  process.stdout.write(`Glowplug ${process.versions.glowplug}. Type ".help" for more information.\n`);
  new Session(process.stdin, process.stdout).prompt();
}

module.exports = { start };
