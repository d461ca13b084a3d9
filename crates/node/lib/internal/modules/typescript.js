// TypeScript, which runs once its types are blanked out: <https://nodejs.org/api/typescript.html>

const native = binding("modules");
const { codedError, validate } = require("internal/errors");

/** The formats of TypeScript, each with that of its JavaScript. With plain "typescript", the syntax decides. */
const PLAIN_FORMATS = { "__proto__": null, "module-typescript": "module", "commonjs-typescript": "commonjs", "typescript": undefined };

function strip(source, name) {
  const result = native.stripTypes(source, name);
  if (typeof result === "string") return result;
  const [message, position, isUnsupported] = result;
  const { excerptAt, withPlace } = require("internal/modules/places");
  const lines = source.slice(0, position).split(/\r\n|[\n\r\u2028\u2029]/);
  const error = codedError(SyntaxError, isUnsupported ? "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX" : "ERR_INVALID_TYPESCRIPT_SYNTAX", message);
  throw withPlace(error, excerptAt(name, source, lines.length, lines.at(-1).length + 1));
}

/** As in Node, packages must be published as JavaScript. */
function stripModule(source, name) {
  if (!name.includes("/node_modules/")) return strip(source, name);
  throw codedError(Error, "ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING", `Stripping types is currently unsupported for files under node_modules, for "${name}"`);
}

/** For code of no stated language that has failed to parse. `undefined` if types are not why. */
function stripIfTyped(source, name) {
  try {
    const stripped = strip(source, name);
    return stripped === source ? undefined : stripped;
  } catch (error) {
    if (error.code === "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX") throw error;
    return undefined;
  }
}

function stripTypeScriptTypes(code, options = {}) {
  validate.string(code, "code");
  const { mode = "strip", sourceMap, sourceUrl = "" } = validate.object(options, "options");
  validate.oneOf(mode, "options.mode", ["strip"]);
  validate.oneOf(sourceMap, "options.sourceMap", [false, undefined]);
  const stripped = strip(code, validate.string(sourceUrl, "options.sourceUrl"));
  return sourceUrl === "" ? stripped : `${stripped}\n\n//# sourceURL=${sourceUrl}`;
}

module.exports = { PLAIN_FORMATS, strip, stripIfTyped, stripModule, stripTypeScriptTypes };
