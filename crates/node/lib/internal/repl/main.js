// The interactive prompt.

const fs = require("fs");
const readline = require("readline");
const { inspect } = require("util");
const { compile } = require("internal/repl/evaluate");
const { openHistory } = require("internal/repl/history");

const HELP = `.break   Discard the lines of an unfinished input
.exit    Leave, as Ctrl+D does
.help    Print this
.load    Run a file
.save    Write what has been run to a file`;

/** Completes a chain of names, reading no getter on the way. */
function complete(line) {
  const [typed] = /(?:[\w$]+\.)*[\w$]*$/.exec(line);
  const steps = typed.split(".");
  const prefix = steps.pop();
  const chainOf = (value) => (value == null ? [] : [Object(value), ...chainOf(Object.getPrototypeOf(value))]);
  const peek = (object, key) => chainOf(object).map((link) => Object.getOwnPropertyDescriptor(link, key)).find(Boolean)?.value;
  const names = new Set(chainOf(steps.reduce(peek, globalThis)).flatMap(Object.getOwnPropertyNames));
  return [[...names].filter((name) => name.startsWith(prefix) && /^[a-z_$]/i.test(name)).sort().map((name) => [...steps, name].join(".")), typed];
}

class Session {
  #lines = [];
  #inputs = [];
  /** Lines wait for the `await` of an earlier one. */
  #turn = Promise.resolve();
  #isClosed = false;
  #lastValue;
  #wasInterrupted = false;

  constructor(input, output) {
    const terminal = Boolean(input.isTTY && output.isTTY);
    const history = terminal ? openHistory((text) => this.#print(text)) : undefined;
    Object.assign(this, { output, colors: terminal && output.hasColors() });
    this.reader = readline.createInterface({ input, output, terminal, completer: complete, history: history?.entries, historySize: history?.size });
    this.reader.on("history", (entries) => history?.save(entries));
    this.reader.on("line", (line) => this.#inTurn(() => this.#accept(line)));
    this.reader.on("SIGINT", () => this.#interrupt());
    this.reader.on("close", () => {
      this.#isClosed = true;
      if (terminal) process.exit();
    });
    process.on("uncaughtException", (error) => (this.#report(error), this.prompt()));
  }

  #print(text) {
    process.stdout.write(`${text}\n`);
  }

  #inTurn(action) {
    this.#turn = this.#turn.then(action).catch((error) => this.#report(error)).then(() => this.prompt());
  }

  prompt() {
    if (this.#isClosed) return;
    this.reader.setPrompt(this.#lines.length > 0 ? "... " : "> ");
    this.reader.prompt();
  }

  #report(error) {
    globalThis._error = error;
    this.#print(`Uncaught ${inspect(error, { colors: this.colors }).replace(/\n +at (?:.* \()?(?:node:|REPL\d|<anonymous>).*/g, "").replace(/^\[(.*)\]$/s, "$1")}`);
  }

  #interrupt() {
    const isIdle = this.#lines.length === 0 && this.reader.line === "";
    if (isIdle && this.#wasInterrupted) return this.reader.close();
    this.#wasInterrupted = isIdle;
    this.#lines = [];
    this.#turn = Promise.resolve();
    this.reader.write(null, { ctrl: true, name: "e" });
    this.reader.write(null, { ctrl: true, name: "u" });
    this.#print(isIdle ? "\n(To exit, press Ctrl+C again or Ctrl+D or type .exit)" : "");
    return this.prompt();
  }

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
    const [value] = (await run()) ?? [];
    // A program that has taken the name for itself, as for lodash, keeps it.
    if (Object.is(globalThis._, this.#lastValue)) globalThis._ = this.#lastValue = value;
    return this.#print(inspect(value, { colors: this.colors }));
  }
}

function start() {
  process.stdout.write(`Glowplug ${process.versions.glowplug}. Type ".help" for more information.\n`);
  new Session(process.stdin, process.stdout).prompt();
}

module.exports = { start };
