// `--watch`: this process runs the program as a child, and runs it again when its files change.
//
// The child tells the watcher which files it loads. It writes their paths, each ended by a zero, to the descriptor that
// GLOWPLUG_WATCHER names. For its own children it sets that variable to a word, which only says that there is a watcher.

const fs = require("fs");
const path = require("path");
const { refuse } = require("internal/command/refuse");
const options = require("internal/options");
const { signalNumbers } = require("internal/process/signals");
const { print } = require("internal/process/stdio");
const { clearTimeout, setTimeout } = require("timers");

/** In milliseconds. Saving one file is often several changes, and a checkout is many. */
const QUIET_TIME = 200;
const CLEAR_TERMINAL = "\x1bc";
const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGTERM"];

/** The child's part. */
function reportLoadedFiles() {
  const fd = Number(options.valueOf("watched-by"));
  process.env.GLOWPLUG_WATCHER = "above";
  if (Number.isInteger(fd)) require("internal/modules/plugged").onRead = (file) => binding("process").writeAll(fd, `${file}\0`);
}

/** The watcher's part. */
function readLoadedFiles(stream, onFile) {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text) => {
    const files = (unfinished + text).split("\0");
    unfinished = files.pop();
    for (const file of files) onFile(file);
  });
}

function withoutWatchOptions(args) {
  const names = args.map((argument) => argument.replaceAll("_", "-"));
  const isOwn = (name) => /^--watch(?:-path|-kill-signal|-preserve-output)?(?:=|$)/.test(name);
  return args.filter((_, index) => !isOwn(names[index]) && !["--watch-path", "--watch-kill-signal"].includes(names[index - 1]));
}

class Watcher {
  #killSignal = options.valueOf("watch-kill-signal")?.toUpperCase() ?? "SIGTERM";
  #command = `'${process.argv.slice(1).join(" ")}'`;
  #files = new Set();
  #folders = new Map();
  #timer;
  #isEnding = false;
  #child;
  /** What to do once the child has ended, if this process has asked it to. */
  #afterExit;

  start() {
    if (!(this.#killSignal in signalNumbers())) refuse(`--watch-kill-signal does not know ${this.#killSignal}`);
    for (const given of options.allOf("watch-path")) {
      if (!fs.existsSync(given)) refuse(`--watch-path cannot find ${given}`);
      if (fs.statSync(given).isDirectory()) fs.watch(given, { recursive: true }, () => this.#noteChange());
      else this.#watchFile(fs.realpathSync(given));
    }
    if (!options.has("watch-path")) [process.argv[1], ...["env-file", "env-file-if-exists"].flatMap(options.allOf)].forEach((file) => this.#watchFile(path.resolve(file)));
    for (const signal of ENDING_SIGNALS) process.on(signal, () => this.#end(signal));
    this.#run();
  }

  /** Editors save by replacing a file, so it is the folder that is watched. One that is missing is waited for. */
  #watchFile(file) {
    const folder = path.dirname(file);
    this.#files.add(file);
    if (this.#folders.has(folder)) return;
    try {
      // An event that names the folder itself may mean that it has been moved away.
      const onEvent = (_, name) => (this.#files.has(path.join(folder, name)) || name === path.basename(folder)) && this.#noteChange();
      this.#folders.set(folder, fs.watch(folder, onEvent));
    } catch (error) {
      if (error.code === "ENOENT") this.#watchFile(folder);
      else print(2, `glowplug: cannot watch ${folder}: ${error.message}\n`);
    }
  }

  /** A folder may have been removed or replaced, as by a clean build. */
  #watchAfresh() {
    for (const watcher of this.#folders.values()) watcher.close();
    this.#folders.clear();
    for (const file of [...this.#files]) this.#watchFile(file);
  }

  #noteChange() {
    if (this.#isEnding) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#stop(this.#killSignal, () => this.#restart()), QUIET_TIME);
  }

  #stop(signal, then) {
    if (this.#child === undefined) return then();
    this.#afterExit = then;
    this.#child.kill(signal);
  }

  #end(signal) {
    this.#isEnding = true;
    clearTimeout(this.#timer);
    this.#stop(signal, () => process.exit());
  }

  #restart() {
    if (binding("process").isTerminal(1) && !options.has("watch-preserve-output")) print(1, CLEAR_TERMINAL);
    print(1, `Restarting ${this.#command}\n`);
    this.#watchAfresh();
    this.#run();
  }

  #run() {
    const stdio = ["inherit", "inherit", "inherit"];
    // A parent's channel for messages is the program's, and not the watcher's.
    if (process.env.NODE_CHANNEL_FD) stdio[process.env.NODE_CHANNEL_FD] = "inherit";
    const reportsAt = options.has("watch-path") ? undefined : stdio.push("pipe") - 1;
    const args = [...withoutWatchOptions(process.execArgv), ...(process.argv[1][0] === "-" ? ["--"] : []), ...process.argv.slice(1)];
    const env = { ...process.env, GLOWPLUG_WATCHER: reportsAt ?? "above" };
    this.#child = require("child_process").spawn(process.execPath, args, { stdio: [...stdio], env });
    if (reportsAt !== undefined) readLoadedFiles(this.#child.stdio[reportsAt], (file) => this.#watchFile(file));
    this.#child.on("exit", (status) => {
      const next = this.#afterExit;
      this.#child = this.#afterExit = undefined;
      if (next === undefined) print(1, `${status === 0 ? "Completed" : "Failed"} running ${this.#command}. Waiting for file changes before restarting...\n`);
      else next();
    });
  }
}

module.exports = { QUIET_TIME, readLoadedFiles, reportLoadedFiles, watch: () => new Watcher().start() };
