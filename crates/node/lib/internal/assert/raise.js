// Throwing the error of a failed assertion.

const { AssertionError } = require("internal/assert/error");
const { codedError, invalidType } = require("internal/errors");
const format = require("internal/inspect/format");
const { callSitesBelow } = require("internal/util/call-sites");

/** On an instance of `Assert`: its `diff` and `skipPrototype`. */
const OPTIONS = Symbol("options");

const isError = (value) => value instanceof Error || Error.isError(value);

/** @returns {string | undefined} Nothing if the caller's function fails to give a message. */
function messageFrom(make, { actual, expected }) {
  try {
    const message = make(actual, expected);
    return typeof message === "string" ? message : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {object} details The options of `AssertionError`.
 * @param {unknown[]} custom The caller's last arguments: an error, a function that makes a message, or a message and values for it.
 * @param {() => string | undefined} generate
 * @returns {never}
 */
function raise(details, custom, generate = () => undefined) {
  let [message] = custom;
  if (custom.length > 1 && message != null && typeof message !== "string") {
    if (!isError(message) && typeof message !== "function") throw invalidType("message", "one of type string or function", message);
    throw codedError(TypeError, "ERR_AMBIGUOUS_ARGUMENT", 'The "message" argument is ambiguous. Only a string may have values after it');
  }
  if (isError(message)) throw message;
  if (typeof message === "function") message = messageFrom(message, details);
  else if (typeof message === "string" && custom.length > 1) message = format(...custom);
  throw Object.assign(new AssertionError({ ...details, message: message ?? generate() }), { generatedMessage: message == null });
}

/** The text of the call that is running `callee`, as far as its first line goes. */
function sourceOfCall(callee) {
  const [site] = callSitesBelow(callee, 1);
  let line;
  try {
    const file = site.getFileName();
    const source = require("fs").readFileSync(file.startsWith("file:") ? require("url").fileURLToPath(file) : file, "utf8");
    line = source.replace(/^\ufeff/, "").split(/\r\n?|\n/, site.getLineNumber()).at(-1);
  } catch {
    // The caller is not in a file.
    return undefined;
  }
  const before = line.slice(0, site.getColumnNumber() - 1);
  let start = before.length;
  while (start > 0 && /[\p{ID_Continue}$.[\]'"]/u.test(before[start - 1])) start--;
  if (line[start] === ".") start++;
  let [depth, end] = [0, line.length];
  for (const { 0: token, index } of line.slice(start).matchAll(/(["'`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token === "(") depth++;
    else if (token === ")" && --depth === 0) {
      end = start + index + 1;
      break;
    }
  }
  return line.slice(start, end).replace(/(?!\t)\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

module.exports = { OPTIONS, isError, raise, sourceOfCall };
