// <https://nodejs.org/api/readline.html#promises-api>

const { invalidType, validate } = require("internal/errors");
const { sequences } = require("internal/readline/cursor");
const shared = require("internal/readline/interface");
const { nextTick } = require("internal/ticks");

class Interface extends shared.Interface {
  question(query, options) {
    return new Promise((resolve, reject) => shared.ask(this, query, options?.signal, resolve, reject));
  }
}

/** Collects cursor movements, to send them together. */
class Readline {
  #stream;
  #commitsAtOnce;
  #pending = "";

  constructor(stream, options = undefined) {
    if (typeof stream?.write !== "function") throw invalidType("stream", "an instance of Writable", stream);
    this.#stream = stream;
    this.#commitsAtOnce = validate.boolean(options?.autoCommit ?? false, "options.autoCommit");
  }

  #add(text) {
    if (this.#commitsAtOnce) nextTick(() => this.#stream.write(text));
    else this.#pending += text;
    return this;
  }

  cursorTo(x, y = undefined) {
    return this.#add(sequences.cursorTo(validate.integer(x, "x"), y == null ? undefined : validate.integer(y, "y")));
  }

  moveCursor(dx, dy) {
    return this.#add(sequences.moveCursor(validate.integer(dx, "dx"), validate.integer(dy, "dy")));
  }

  clearLine(direction) {
    return this.#add(sequences.clearLine(validate.integer(direction, "dir", -1, 1)));
  }

  clearScreenDown() {
    return this.#add(sequences.clearScreenDown());
  }

  commit() {
    const text = this.#pending;
    this.rollback();
    return new Promise((resolve) => this.#stream.write(text, resolve));
  }

  rollback() {
    this.#pending = "";
    return this;
  }
}

module.exports = { Interface, Readline, createInterface: (...args) => new Interface(...args) };
