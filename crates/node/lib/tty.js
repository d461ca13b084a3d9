// <https://nodejs.org/api/tty.html>

const native = binding("tty");
const { isTerminal } = binding("process");
const { getColorDepth } = require("internal/console/color-depth");
const { briefSystemError, codedError, isFailure, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { atExit } = require("internal/process/exit");
const { InputStream, OutputStream } = require("internal/process/streams");
const { commands } = require("internal/readline/cursor");
const { beforeSaving, state: snapshot } = require("internal/snapshot/state");

const isDescriptor = (fd) => Number.isInteger(fd) && fd >= 0 && fd < 2 ** 31;
const isatty = (fd) => isDescriptor(fd) && isTerminal(fd) && !(snapshot.isBuilding && fd <= 2);

function checkDescriptor(fd) {
  if (!isDescriptor(fd)) throw codedError(RangeError, "ERR_INVALID_FD", `"fd" must be a positive integer: ${fd}`);
  return fd;
}

const rawDescriptors = new Set();
const restoreTerminals = () => rawDescriptors.forEach((fd) => native.setRawMode(fd, false));
beforeSaving(() => {
  restoreTerminals();
  rawDescriptors.clear();
});

function ReadStream(fd, options) {
  if (!(this instanceof ReadStream)) return new ReadStream(fd, options);
  InputStream.call(this, checkDescriptor(fd), options);
  this.isRaw = false;
  this.isTTY = true;
}

extend(ReadStream, InputStream, {
  setRawMode(mode) {
    const failure = native.setRawMode(this.fd, Boolean(mode));
    if (isFailure(failure)) {
      this.emit("error", briefSystemError(failure, "setRawMode"));
      return this;
    }
    this.isRaw = Boolean(mode);
    rawDescriptors[mode ? "add" : "delete"](this.fd);
    atExit(restoreTerminals);
    return this;
  },
});

function WriteStream(fd) {
  if (!(this instanceof WriteStream)) return new WriteStream(fd);
  OutputStream.call(this, checkDescriptor(fd));
  [this.columns, this.rows] = native.windowSize(fd) ?? [];
}

extend(WriteStream, OutputStream, {
  isTTY: true,
  getColorDepth,

  hasColors(count = 16, env = undefined) {
    if (typeof count === "object") [count, env] = [16, count];
    return validate.integer(count, "count", 2) <= 2 ** getColorDepth(env);
  },

  getWindowSize() {
    return [this.columns, this.rows];
  },

  _refreshSize() {
    const [columns, rows] = native.windowSize(this.fd) ?? this.getWindowSize();
    if (columns !== this.columns || rows !== this.rows) Object.assign(this, { columns, rows }).emit("resize");
  },
});

for (const [name, command] of Object.entries(commands)) {
  WriteStream.prototype[name] = function (...args) {
    return command(this, ...args);
  };
}

module.exports = { ReadStream, WriteStream, isatty };
