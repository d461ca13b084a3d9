// The commands that every REPL has, such as `.help`. Each action's `this` is the REPL.

const fs = require("fs");

/** An action that takes a file's name. `work` gives true if it sees to the next prompt itself. */
function withFile(verb, work) {
  return function action(file) {
    try {
      if (file === "") this.output.write('The "file" argument must be specified\n');
      else if (work(this, file)) return;
    } catch (error) {
      this.output.write(`Failed to ${verb}: ${file} (${error.code})\n`);
    }
    this.displayPrompt();
  };
}

/** @param {{ evaluate(source: string): void, startEditor(): void }} actions What only the REPL's own commands can do. */
function standardCommands(server, { evaluate, startEditor }) {
  return {
    break: {
      help: "Discard the lines of an unfinished input",
      action() {
        this.clearBufferedCommand();
        this.displayPrompt();
      },
    },
    clear: {
      help: server.useGlobal ? "The same as .break" : "Discard an unfinished input and all variables",
      action() {
        this.clearBufferedCommand();
        if (!this.useGlobal) {
          this.output.write("Clearing context...\n");
          this.resetContext();
        }
        this.displayPrompt();
      },
    },
    ...(server.terminal && { editor: { help: "Type several lines, and run them with Ctrl+D", action: startEditor } }),
    exit: { help: "Leave, as Ctrl+D does", action: () => server.close() },
    help: {
      help: "Print this",
      action() {
        const names = Object.keys(this.commands).sort();
        const width = Math.max(...names.map((name) => name.length));
        for (const name of names) this.output.write(`${`.${name.padEnd(width)}   ${this.commands[name].help ?? ""}`.trimEnd()}\n`);
        this.displayPrompt();
      },
    },
    load: { help: "Run a file", action: withFile("load", (_, file) => (evaluate(fs.readFileSync(file, "utf8")), true)) },
    save: {
      help: "Write what has been run to a file",
      action: withFile("save", ({ lines, output }, file) => {
        fs.writeFileSync(file, lines.join("\n"));
        output.write(`Session saved to: ${file}\n`);
      }),
    },
  };
}

module.exports = { standardCommands };
