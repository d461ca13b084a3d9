// How a file's process sends its events to the runner. They go to standard output, so that they keep their order with what
// the tests print. Each is a line: a mark, and then JSON. What JSON cannot hold is cloned into a string inside it.

const { Buffer } = require("buffer");
const { inspect } = require("internal/inspect/inspect");
const { isTestFailure, testFailure } = require("internal/test/failure");

const MARK = "\0glowplug:test\0";

function pack(value) {
  const { serialize } = require("internal/clone/serializers");
  try {
    return serialize(require("internal/worker/errors").packError(value)).toString("base64");
  } catch {
    return pack(inspect(value));
  }
}

const unpack = (text) => require("internal/worker/errors").unpackError(require("internal/clone/serializers").deserialize(Buffer.from(text, "base64")));

function encode({ type, data }) {
  const error = data.details?.error;
  if (isTestFailure(error)) data = { ...data, details: { ...data.details, error: [pack(error.cause), error.failureType, error.message] } };
  if (data.data !== undefined) data = { ...data, data: pack(data.data) };
  return `${MARK}${JSON.stringify([type, data])}\n`;
}

function decode(json) {
  const [type, data] = JSON.parse(json);
  const [cause, failureType, message] = data.details?.error ?? [];
  if (cause !== undefined) data.details.error = testFailure(unpack(cause), failureType, message);
  if (data.data !== undefined) data.data = unpack(data.data);
  return { type, data };
}

/** It goes past `process.stdout`, which a test may have mocked. Gives a function that waits until all is sent. */
function sendEventsOf(root) {
  const { send } = require("internal/process/output");
  root.listeners.push((event) => send(1, encode(event), () => {}));
  return () => new Promise((resolve) => send(1, "", resolve));
}

/** Calls `onLine` for each line of the stream, with its line end. */
function readLines(stream, onLine) {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (text) => {
    const lines = text.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) onLine(`${line}\n`);
  }).on("end", () => unfinished !== "" && onLine(unfinished));
}

/** Parts a child's output into its events and what it has printed. */
function readEvents(stream, onEvent, onText) {
  readLines(stream, (line) => {
    const at = line.indexOf(MARK);
    let event;
    try {
      if (at >= 0) event = decode(line.slice(at + MARK.length));
    } catch {
      // The child was killed in the middle of the line.
    }
    if (event === undefined) return onText(line);
    if (at > 0) onText(line.slice(0, at));
    onEvent(event);
  });
}

module.exports = { readEvents, readLines, sendEventsOf };
