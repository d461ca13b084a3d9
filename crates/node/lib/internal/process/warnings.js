// `process.emitWarning`, and the listener that prints warnings.

const { invalidType, validate } = require("internal/errors");
const options = require("internal/options");

function emitWarning(warning, type, code, constructor) {
  let detail;
  if (typeof type === "object" && type !== null && !Array.isArray(type)) ({ type, code, ctor: constructor, detail } = type);
  else if (typeof type === "function") [type, code, constructor] = [undefined, undefined, type];
  if (typeof code === "function") [code, constructor] = [undefined, code];
  if (type !== undefined) validate.string(type, "type");
  if (code !== undefined) validate.string(code, "code");
  if (typeof warning === "string") {
    warning = Object.assign(new Error(warning), { name: type || "Warning" });
    if (code !== undefined) warning.code = code;
    if (typeof detail === "string") warning.detail = detail;
    Error.captureStackTrace(warning, constructor ?? emitWarning);
  } else if (!(warning instanceof Error)) {
    throw invalidType("warning", "of type string or an instance of Error", warning);
  }
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  const isThrown = warning.name === "DeprecationWarning" && process.throwDeprecation;
  process.nextTick(() => {
    if (isThrown) throw warning;
    process.emit("warning", warning);
  });
}

const pendingCodesShown = options.derived(() => new Set());

/** For what only the documentation deprecates: one warning, under `--pending-deprecation`. */
function warnOfPendingDeprecation(code, message) {
  if (!options.has("pending-deprecation") || pendingCodesShown().has(code)) return;
  pendingCodesShown().add(code);
  process.emitWarning(message, "DeprecationWarning", code);
}

/** False if no file was named, or if it cannot be written. */
function redirect(text) {
  const file = options.valueOf("redirect-warnings");
  if (file === undefined) return false;
  try {
    require("fs").appendFileSync(require("path").resolve(options.valueOf("diagnostic-dir") ?? "", file), text);
    return true;
  } catch {
    return false;
  }
}

function printWarning(warning) {
  if (!(warning instanceof Error) || options.has("no-warnings") || process.env.NODE_NO_WARNINGS === "1") return;
  if (warning.name === "DeprecationWarning" && process.noDeprecation) return;
  if (options.allOf("disable-warning").some((name) => name === warning.name || name === warning.code)) return;
  const isTraced = process.traceProcessWarnings || (warning.name === "DeprecationWarning" && process.traceDeprecation);
  const heading = `(glowplug:${process.pid}) ${warning.code ? `[${warning.code}] ` : ""}${isTraced ? warning.stack : `${warning.name}: ${warning.message}`}`;
  const text = typeof warning.detail === "string" ? `${heading}\n${warning.detail}\n` : `${heading}\n`;
  if (!redirect(text)) require("internal/process/stdio").print(2, text);
}

module.exports = { emitWarning, printWarning, warnOfPendingDeprecation };
