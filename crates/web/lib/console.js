// <https://nodejs.org/api/console.html>

const channels = require("internal/console/channels");
const { codedError, validate } = require("internal/coded_errors");
const host = require("internal/host");

const STATE = Symbol("console");
const [OUT, ERROR] = [1, 2];

/** `streams` is indexed by OUT and ERROR. Where it has none, the text goes to the host. */
function initialize(target, streams, { ignoreErrors = true, colorMode = "auto", inspectOptions, groupIndentation = 2 }) {
  const state = { streams, ignoreErrors, colorMode, inspectOptions, groupIndentation, indent: "", counts: new Map(), timers: new Map() };
  Object.defineProperty(target, STATE, { value: state });
  // A subclass's methods are bound too.
  for (const name of Object.keys(methods)) {
    target[name] = Object.defineProperty((target[name] ?? methods[name]).bind(target), "name", { value: name });
  }
  for (const [name, fd] of [["_stdout", OUT], ["_stderr", ERROR]]) {
    Object.defineProperty(target, name, { get: () => streams[fd] ?? host.streamFor(fd), set(stream) { streams[fd] = stream; }, configurable: true });
  }
  return target;
}

/** A map gives each stream options of its own. */
const inspectOptionsFor = (stream, given) => (given instanceof Map ? given.get(stream) : given);

function Console(...args) {
  if (!(this instanceof Console)) return new Console(...args);
  const options = typeof args[0]?.write === "function" ? { stdout: args[0], stderr: args[1], ignoreErrors: args[2] } : (args[0] ?? {});
  const { stdout, stderr = stdout } = options;
  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    if (typeof stream?.write !== "function") {
      throw codedError(TypeError, "ERR_CONSOLE_WRITABLE_STREAM", `Console expects a writable stream instance for ${name}`);
    }
  }
  const { colorMode, groupIndentation, inspectOptions } = options;
  if (colorMode !== undefined) validate.oneOf(colorMode, "colorMode", ["auto", true, false]);
  if (groupIndentation !== undefined) validate.integer(groupIndentation, "groupIndentation", 0, 1000);
  if (inspectOptions !== undefined) validate.object(inspectOptions, "options.inspectOptions");
  if (colorMode !== undefined && [stdout, stderr].some((stream) => inspectOptionsFor(stream, inspectOptions)?.colors !== undefined)) {
    throw codedError(TypeError, "ERR_INCOMPATIBLE_OPTION_PAIR", 'Option "options.inspectOptions.color" cannot be used in combination with option "colorMode"');
  }
  initialize(this, [undefined, stdout, stderr], options);
}

function ignore() {}

function writeLine({ streams, indent, ignoreErrors }, fd, text) {
  const line = `${indent === "" ? text : indent + text.replaceAll("\n", `\n${indent}`)}\n`;
  const stream = streams[fd];
  if (stream === undefined) return host.print(fd, line);
  if (!ignoreErrors) return void stream.write(line);
  try {
    stream.write(line, (error) => error && stream.listenerCount?.("error") === 0 && stream.once("error", ignore));
  } catch (error) {
    // The console was told to ignore the stream's errors. Running out of stack is the program's own.
    if (require("internal/inspect/inspect").isStackOverflow(error)) throw error;
  }
}

function optionsFor({ streams, colorMode, inspectOptions }, fd) {
  const colors = colorMode === "auto" ? host.showsColors(streams[fd], fd) : colorMode;
  return { ...(colors && { colors }), ...inspectOptionsFor(streams[fd], inspectOptions) };
}

function format(state, fd, values) {
  if (values.length === 1 && typeof values[0] === "string") return values[0];
  return require("internal/inspect/format").formatWithOptions(optionsFor(state, fd), ...values);
}

/** `kind` is what the inspector calls it. */
const printer = (fd, kind, channel) => function (...values) {
  channels[channel]?.publish(values);
  if (host.inspector.isInUse && this === module.exports) host.reportConsoleCall(kind, values);
  writeLine(this[STATE], fd, format(this[STATE], fd, values));
};

function formatDuration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const [hours, minutes] = [Math.floor(milliseconds / 3_600_000), Math.floor(milliseconds / 60_000) % 60];
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, "0");
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, "0")}:${seconds} (h:mm:ss.mmm)` : `${minutes}:${seconds} (m:ss.mmm)`;
}

function logTime(target, method, label, values) {
  const start = target[STATE].timers.get(label);
  if (start === undefined) host.warn(`No such label '${label}' for console.${method}()`);
  else target.log("%s: %s", label, formatDuration(host.now() - start), ...values);
}

function group(...values) {
  if (values.length > 0) this.log(...values);
  this[STATE].indent += " ".repeat(this[STATE].groupIndentation);
}

const methods = {
  log: printer(OUT, "log", "console.log"),
  info: printer(OUT, "info", "console.info"),
  debug: printer(OUT, "debug", "console.debug"),
  dirxml: printer(OUT, "dirxml", "console.log"),
  warn: printer(ERROR, "warning", "console.warn"),
  error: printer(ERROR, "error", "console.error"),
  group,
  groupCollapsed: group,

  groupEnd() {
    const state = this[STATE];
    state.indent = state.indent.slice(state.groupIndentation);
  },

  dir(value, options) {
    const { inspect } = require("internal/inspect/inspect");
    writeLine(this[STATE], OUT, inspect(value, { customInspect: false, ...optionsFor(this[STATE], OUT), ...options }));
  },

  table(data, columns) {
    if (columns !== undefined) validate.array(columns, "properties");
    this.log(
      typeof data === "object" && data !== null
        ? require("internal/console/table").table(data, columns, optionsFor(this[STATE], OUT))
        : data,
    );
  },

  trace(...values) {
    const trace = { name: "Trace", message: format(this[STATE], ERROR, values) };
    Error.captureStackTrace(trace, methods.trace);
    this.error(trace.stack);
  },

  assert(condition, ...values) {
    if (condition) return;
    if (typeof values[0] === "string") this.warn(`Assertion failed: ${values[0]}`, ...values.slice(1));
    else this.warn("Assertion failed", ...values);
  },

  clear() {
    host.clearScreen(this._stdout);
  },

  count(label = "default") {
    const { counts } = this[STATE];
    counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
    this.log(`${label}: ${counts.get(`${label}`)}`);
  },

  countReset(label = "default") {
    if (!this[STATE].counts.delete(`${label}`)) host.warn(`Count for '${label}' does not exist`);
  },

  time(label = "default") {
    if (this[STATE].timers.has(`${label}`)) host.warn(`Label '${label}' already exists for console.time()`);
    else this[STATE].timers.set(`${label}`, host.now());
  },

  timeLog(label = "default", ...values) {
    logTime(this, "timeLog", `${label}`, values);
  },

  timeEnd(label = "default") {
    logTime(this, "timeEnd", `${label}`, []);
    this[STATE].timers.delete(`${label}`);
  },
};

Object.assign(Console.prototype, methods);
Object.defineProperty(Console, Symbol.hasInstance, {
  value(object) {
    return Function.prototype[Symbol.hasInstance].call(this, object) || (this === Console && object === module.exports);
  },
});

// As in Node, the last three show nothing unless an inspector is attached.
module.exports = Object.assign(initialize({}, [], {}), {
  Console,
  profile: (title = "") => host.startProfile(`${title}`),
  profileEnd: (title = "") => host.endProfile(`${title}`),
  timeStamp: ignore,
});
Object.defineProperty(module.exports, Symbol.toStringTag, { value: "console", configurable: true });
