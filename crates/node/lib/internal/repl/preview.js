// Shows the only completion of what is being typed, dimly, after the cursor.

const { widthOf } = require("internal/inspect/style");
const { sequences } = require("internal/readline/cursor");

const [DIM, PLAIN] = ["\x1b[90m", "\x1b[39m"];

class Preview {
  #server;
  #isShown = false;

  constructor(server) {
    this.#server = server;
  }

  hide() {
    if (this.#isShown) this.#server.output.write(sequences.clearScreenDown());
    this.#isShown = false;
  }

  show() {
    const server = this.#server;
    const { line } = server;
    if (line === "" || server.cursor < line.length) return;
    server.complete(line, (error, [choices, stem] = [[]]) => {
      if (error || choices.length !== 1 || server.line !== line) return;
      const rest = choices[0].slice(stem.length);
      if (rest === "" || server.getCursorPos().cols + widthOf(rest) >= server.columns) return;
      server.output.write((server.useColors ? DIM + rest + PLAIN : rest) + sequences.moveCursor(-widthOf(rest), 0));
      this.#isShown = true;
    });
  }
}

module.exports = { Preview };
