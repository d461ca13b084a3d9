// Connects a run to the reporters that the command line names.

const { codedError, invalidValue } = require("internal/errors");
const { once } = require("internal/lazy");
const options = require("internal/options");
const { peekAt } = require("internal/process/stdio");

const BUILT_IN = ["dot", "junit", "lcov", "spec", "tap"];
const DESCRIPTORS = { __proto__: null, stdout: 1, stderr: 2 };

const eventStreamClass = once(() => class TestsStream extends require("stream").Readable {
  constructor() {
    super({ objectMode: true, highWaterMark: Number.MAX_SAFE_INTEGER, read() {} });
  }

  deliver(event) {
    this.emit(event.type, event.data);
    this.push(event);
  }
});

const createEventStream = () => new (eventStreamClass())();

/** @returns {{ write: (text: string | Uint8Array) => void, close: () => Promise<void> | void }} */
function openDestination(name) {
  const fd = DESCRIPTORS[name];
  if (fd !== undefined) {
    // It goes past `process.stdout`, which a test may have mocked.
    const { send } = require("internal/process/output");
    return { write: (text) => send(fd, text, () => {}), close: () => new Promise((resolve) => send(fd, "", resolve)) };
  }
  const fs = require("fs");
  fs.mkdirSync(require("path").dirname(name), { recursive: true });
  const file = fs.openSync(name, "w");
  return { write: (text) => fs.writeFileSync(file, text), close() {} };
}

/** A built-in reporter is called directly, which spares a short run the streams. */
function attachBuiltIn(root, name, destination, terminal) {
  const format = require(`internal/test/reporters/${name}`).createFormatter(terminal);
  const write = (text) => text && destination.write(text);
  root.listeners.push((event) => write(format(event)));
  return () => write(format({ type: "end" }));
}

function attachCustom(root, specifier, destination) {
  const events = createEventStream();
  root.listeners.push((event) => events.deliver(event));
  const done = (async () => {
    const loaded = await require("internal/test/root").importModule(specifier, root.settings.cwd);
    let reporter = loaded.default ?? loaded;
    if (typeof reporter === "function" && Object.hasOwn(reporter.prototype ?? {}, "constructor")) reporter = new reporter();
    if (typeof reporter !== "function" && typeof reporter.pipe !== "function") throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `${specifier} exports no reporter`);
    for await (const text of events.compose(reporter)) destination.write(text);
  })().catch((error) => {
    // It is no test's fault, so the handlers that blame a test must not see it.
    process.removeAllListeners("uncaughtException");
    require("internal/uncaught").handleUncaught(error, undefined);
  });
  return () => {
    events.push(null);
    return done;
  };
}

/** Gives the function that ends the reports, and waits until they are written. */
function attachReporters(root) {
  const [names, places] = [options.allOf("test-reporter"), options.allOf("test-reporter-destination")];
  if (names.length === 0 && places.length === 0) names.push("spec");
  if (names.length === 1 && places.length === 0) places.push("stdout");
  if (names.length !== places.length) throw invalidValue("--test-reporter", names, "must match the number of specified '--test-reporter-destination'");
  if (names.includes("lcov") && !root.settings.coverage) {
    throw invalidValue("--test-reporter", "lcov", "needs --experimental-test-coverage. --coverage writes lcov.info by itself, in --coverage-dir");
  }
  const closers = names.map((name, index) => {
    const [destination, fd] = [openDestination(places[index]), DESCRIPTORS[places[index]]];
    const end = BUILT_IN.includes(name) ? attachBuiltIn(root, name, destination, fd && peekAt(fd)) : attachCustom(root, name, destination);
    return async () => {
      await end();
      await destination.close();
    };
  });
  return once(() => {
    root.listeners = [];
    return Promise.all(closers.map((close) => close()));
  });
}

module.exports = { attachReporters, createEventStream };
