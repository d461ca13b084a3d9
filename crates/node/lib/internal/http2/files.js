// `respondWithFile` and `respondWithFD`.

const { Buffer } = require("buffer");
const fs = require("fs");
const { invalidType, invalidValue, validate } = require("internal/errors");
const { FileHandle } = require("internal/fs/handle");
const errors = require("internal/http2/errors");
const { Code } = require("internal/http2/protocol");

const CHUNK_SIZE = 128 * 1024;
const OPTION_TYPES = { offset: "number", length: "number", statCheck: "function", onError: "function" };

function ignore() {}

function prepare(state, given, options) {
  const { headers, status, mayHaveBody } = state.prepare(given, validate.object(options, "options"));
  for (const [name, type] of Object.entries(OPTION_TYPES)) {
    if (options[name] !== undefined && typeof options[name] !== type) throw invalidValue(`options.${name}`, options[name]);
  }
  if (!mayHaveBody) throw errors.payloadForbidden(status);
  headers.useObject();
  return headers;
}

/** `position` is `null` for a pipe. `onDone` is called once the descriptor is no longer in use. */
function pump(state, fd, position, left, onDone) {
  const { stream, connection, exchange } = state;
  const buffer = Buffer.allocUnsafeSlow(Math.min(left, CHUNK_SIZE));
  function finish(error) {
    onDone();
    if (error) connection.reset(exchange, Code.INTERNAL_ERROR);
    else connection.sender.end(exchange);
  }
  function readOn() {
    if (stream.destroyed || exchange.isClosed) return void onDone();
    if (left === 0) return void finish();
    fs.read(fd, buffer, 0, Math.min(left, buffer.length), position, (error, count) => {
      if (error || count === 0) return void finish(error);
      left -= count;
      if (position !== null) position += count;
      state.send(buffer.subarray(0, count), readOn);
    });
  }
  readOn();
}

function send(state, headers, options, fd, position, length, onDone) {
  const { stream } = state;
  try {
    state.sendResponse(headers, stream.headRequest, Boolean(options.waitForTrailers));
  } catch (error) {
    onDone();
    return void stream.destroy(error);
  }
  if (stream.headRequest) return void onDone();
  state.hasOtherSource = true;
  stream.end();
  pump(state, fd, position, length, onDone);
}

/** Gives whether to go on. The program's check may change the headers, or answer by itself. */
function passesCheck({ stream }, stats, headers, { statCheck, offset = 0, length = -1 }) {
  const isWanted = () => !stream.closed && !stream.headersSent;
  return isWanted() && statCheck?.call(stream, stats, headers.object, { offset, length }) !== false && isWanted();
}

const startOf = ({ offset }) => (offset > 0 ? Math.floor(offset) : 0);
const lengthOf = ({ length }) => (length >= 0 ? Math.floor(length) : Infinity);

function respondWithDescriptor(state, file, given, options) {
  const headers = prepare(state, given, options);
  const fd = file instanceof FileHandle ? file.fd : file;
  if (typeof fd !== "number") throw invalidType("fd", "of type number or an instance of FileHandle", file);
  validate.integer(fd, "fd", 0, 2 ** 31 - 1);
  const start = () => send(state, headers, options, fd, startOf(options), lengthOf(options), ignore);
  if (options.statCheck === undefined) return void start();
  fs.fstat(fd, (error, stats) => {
    if (error) state.stream.destroy(error);
    else if (passesCheck(state, stats, headers, options)) start();
  });
}

function faultIn(stats, options) {
  if (stats.isDirectory()) return errors.sendDirectory();
  return !stats.isFile() && (startOf(options) > 0 || lengthOf(options) < Infinity) ? errors.sendUnseekable() : undefined;
}

function respondWithFile(state, path, given, options) {
  const headers = prepare(state, given, options);
  const fail = (error) => (options.onError && !state.stream.destroyed ? options.onError(error) : state.stream.destroy(error));
  fs.open(path, "r", (openError, fd) => {
    if (openError) return void fail(openError);
    const close = () => fs.close(fd, ignore);
    fs.fstat(fd, (statError, stats) => {
      const error = statError ?? faultIn(stats, options);
      let goesOn = false;
      try {
        if (error) fail(error);
        else goesOn = passesCheck(state, stats, headers, options);
      } finally {
        if (!goesOn) close();
      }
      if (!goesOn) return;
      if (!stats.isFile()) return void send(state, headers, options, fd, null, Infinity, close);
      const length = Math.min(lengthOf(options), Math.max(0, stats.size - startOf(options)));
      headers.replace("content-length", length);
      send(state, headers, options, fd, startOf(options), length, close);
    });
  });
}

module.exports = { respondWithDescriptor, respondWithFile };
