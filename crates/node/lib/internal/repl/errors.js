// How a REPL shows an error, and how it gets those of the callbacks that its inputs have scheduled.

const { AsyncLocalStorage } = require("internal/async/storage");
const { codedError } = require("internal/errors");
const { withoutRuntimeFrames } = require("internal/inspect/frames");
const { excerptOf } = require("internal/repl/evaluate");
const { state: uncaught } = require("internal/uncaught");

/** A custom `eval` gives this to ask for another line. */
class Recoverable extends SyntaxError {
  constructor(error) {
    super();
    this.err = error;
  }
}

const LINE_WIDTH = 80;
/* eslint-disable no-control-regex */
const FRAMES = /(?:\n *(?:\x1b\[\d+m)? {4}at .*)+/g;
/** It has no function's name. The last such frame of a stack is the top level of an input. */
const INPUT_FRAME = / {4}at (?:async )?REPL\d+:\d+:\d+(?:\x1b\[\d+m)?(?: \{|,)?$/;
/* eslint-enable no-control-regex */

/** Cuts each stack in a text at the input's top level: what has called that is the REPL itself. */
function withoutCallers(text) {
  return withoutRuntimeFrames(text.replace(FRAMES, (frames) => {
    const lines = frames.split("\n");
    const top = lines.findLastIndex((line) => INPUT_FRAME.test(line));
    return top < 0 ? frames : lines.slice(0, top).join("\n") + /(?: \{|,)?$/.exec(frames)[0];
  }));
}

/** `write` is the REPL's writer. */
function describeUncaught(error, write) {
  const excerpt = excerptOf(error);
  if (excerpt !== "") return `${excerpt}Uncaught ${error.name}: ${error.message}`;
  // An error whose stack has no frames is shown in brackets.
  const text = Error.isError(error) ? withoutCallers(`${write(error)}`).replace(/^\[(.*)\]$/s, "$1") : `${write(error)}`;
  const isLong = `Uncaught ${text.split("\n", 1)[0]}`.length > LINE_WIDTH;
  return `Uncaught${isLong && text.startsWith(`${error?.name} [`) ? ":\n" : " "}${text}`;
}

/** Its store is the function that takes the errors of the REPL whose input is running, or has scheduled what is. */
const catchers = new AsyncLocalStorage();
const onUncaught = (error) => catchers.getStore()?.(error) ?? false;

/** @param {(error: unknown) => boolean} catcher It gives false for an error that the process should get. */
function runCatching(catcher, work) {
  if (!uncaught.addedCaptureCallbacks.includes(onUncaught)) uncaught.addedCaptureCallbacks.unshift(onUncaught);
  return catchers.run(catcher, work);
}

/** A listener that an input added would never be called, and would hide the errors of the program around the REPL. */
function refuseListener(event) {
  if (event !== "uncaughtException" || catchers.getStore() === undefined) return;
  throw codedError(TypeError, "ERR_INVALID_REPL_INPUT", "Listeners for `uncaughtException` cannot be used in the REPL");
}

let guardCount = 0;

/** Lasts until the function that this gives is called. */
function guardListeners() {
  if (guardCount++ === 0) process.prependListener("newListener", refuseListener);
  return () => void (--guardCount === 0 && process.off("newListener", refuseListener));
}

module.exports = { Recoverable, describeUncaught, guardListeners, runCatching, withoutCallers };
