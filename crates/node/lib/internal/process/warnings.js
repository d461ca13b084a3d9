// `process.emitWarning`, and the listener that prints warnings.

const { invalidType, validate } = require("internal/errors");
const options = require("internal/options");

function emitWarning(warning, type, code, constructor) {
  let detail;
  if (typeof type === "object" && type !== null) ({ type, code, ctor: constructor, detail } = type);
  else if (typeof type === "function") [type, code, constructor] = [undefined, undefined, type];
  if (typeof code === "function") [code, constructor] = [undefined, code];
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: validate.string(type ?? "Warning", "type") });
    if (code !== undefined) warning.code = validate.string(code, "code");
    if (typeof detail === "string") warning.detail = detail;
    Error.captureStackTrace(warning, constructor ?? emitWarning);
  } else if (!(warning instanceof Error)) {
    throw invalidType("warning", "of type string or an instance of Error", warning);
  }
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  process.nextTick(() => {
    if (warning.name === "DeprecationWarning" && process.throwDeprecation) throw warning;
    process.emit("warning", warning);
  });
}

function printWarning(warning) {
  if (!(warning instanceof Error) || options.has("no-warnings") || process.env.NODE_NO_WARNINGS === "1") return;
  if (options.allOf("disable-warning").some((name) => name === warning.name || name === warning.code)) return;
  const isTraced = options.has("trace-warnings") || (warning.name === "DeprecationWarning" && process.traceDeprecation);
  const text = isTraced ? warning.stack : `${warning.name}: ${warning.message}`;
  const lines = [`(glowplug:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}${text}`, warning.detail];
  require("internal/process/stdio").print(2, `${lines.filter((line) => typeof line === "string").join("\n")}\n`);
}

module.exports = { emitWarning, printWarning };
