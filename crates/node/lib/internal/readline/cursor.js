// Moving a terminal's cursor and erasing around it.

const { codedError, invalidValue, validate } = require("internal/errors");
const { nextTick } = require("internal/ticks");

const step = (count, forwards, backwards) => (count > 0 ? `\x1b[${count}${forwards}` : count < 0 ? `\x1b[${-count}${backwards}` : "");

/** The text that does each thing. */
const sequences = {
  cursorTo: (x, y) => (typeof y === "number" ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`),
  moveCursor: (dx, dy) => step(dx, "C", "D") + step(dy, "B", "A"),
  clearLine: (direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`,
  clearScreenDown: () => "\x1b[0J",
};

function send(stream, text, callback) {
  if (callback !== undefined) validate.function(callback, "callback");
  if (stream != null && text !== "") return stream.write(text, callback);
  if (callback) nextTick(callback, null);
  return true;
}

const commands = {
  cursorTo(stream, x, y, callback) {
    if (typeof y === "function") [y, callback] = [undefined, y];
    if (Number.isNaN(x) || Number.isNaN(y)) throw invalidValue(Number.isNaN(x) ? "x" : "y", NaN);
    if (typeof x !== "number" && typeof y === "number") {
      throw codedError(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
    }
    return send(stream, typeof x === "number" ? sequences.cursorTo(x, y) : "", callback);
  },
  moveCursor: (stream, dx, dy, callback) => send(stream, sequences.moveCursor(dx, dy), callback),
  clearLine: (stream, direction, callback) => send(stream, sequences.clearLine(direction), callback),
  clearScreenDown: (stream, callback) => send(stream, sequences.clearScreenDown(), callback),
};

module.exports = { commands, sequences };
