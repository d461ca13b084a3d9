// Turns what was typed at the REPL into a script.

const { lastThrowExcerpt } = binding("engine");
const { complaintAbout, isAsyncBody, runSharing, sharingFunction } = require("internal/repl/variables");

const DECLARATION_OR_BLOCK = /^\s*(?:\{|(?:async\s+)?function\b|class\b|let\b)/;

const withoutLastSemicolon = (source) => source.replace(/;\s*$/, "");

/** A class's static block may have `await` only inside an async function of its own. */
function awaitsAtTopLevel(input) {
  if (/^\s*await\b/.test(input)) return true;
  return /\bawait\b/.test(input) && isAsyncBody(input) && complaintAbout(`(class { static {${input}\n} })`) !== undefined;
}

/** Makes statements give the value of the last one, if that is an expression after a semicolon. */
function returningLast(statements) {
  const trimmed = withoutLastSemicolon(statements);
  for (const { index } of [...trimmed.matchAll(/;/g)].reverse()) {
    const [before, last] = [trimmed.slice(0, index + 1), trimmed.slice(index + 1)];
    if (!isAsyncBody(last) || !isAsyncBody(before)) continue;
    const body = `${before}return [(${last}\n)]`;
    return !DECLARATION_OR_BLOCK.test(last) && isAsyncBody(body) ? body : statements;
  }
  return statements;
}

/** The ways to read the input, the likeliest first. An asynchronous one gives a function for `runSharing`. */
function* readings(input) {
  const expression = withoutLastSemicolon(input);
  if (/^\s*\{/.test(input) && expression === input) yield { source: `(${input}\n)` };
  yield { source: input, isPlain: true };
  if (!/\bawait\b/.test(input)) return;
  yield { source: `(async () => [(${expression}\n)])`, isAsync: true };
  yield { source: sharingFunction(input, returningLast(input)), isAsync: true };
}

/** Whether more lines could make the input valid. */
function isUnfinished(input) {
  const source = /\bawait\b/.test(input) ? input.replace(/\bfor\s+await\b/g, "for").replace(/\bawait\b/g, "void") : input;
  const message = complaintAbout(source);
  if (message === undefined) return false;
  // Closing a template, a comment, a call or a continued string changes the complaint only if one was open at the very end.
  return /end of input/.test(message) || ["`", "*/", "\n)", ...(input.endsWith("\\") ? ['\n"', "\n'"] : [])].some((closer) => [undefined, "Unexpected end of input"].includes(complaintAbout(source + closer)));
}

/** The line and the caret for each syntax error that `compile` has thrown. */
const excerpts = new WeakMap();

/**
 * @param {import("./scope").Scope} scope
 * @returns {{ isAsync: boolean, run: () => [unknown] | Promise<[unknown]> } | undefined} `undefined` if the input is unfinished.
 *   The result is in an array, so that a promise is not taken for the wait.
 */
function compile(scope, input, name, isStrict) {
  const isAwaiting = awaitsAtTopLevel(input);
  let failure;
  for (const { source, isAsync = false, isPlain } of readings(input)) {
    // As a script, `await (x)` would be a call.
    if (isPlain && isAwaiting) continue;
    try {
      // Without the `void`, the directive would be the value of a declaration.
      const script = scope.compile(name, isStrict ? `"use strict"; void 0; ${source}` : source);
      return { isAsync, run: () => (isAsync ? runSharing(scope, script()).then((outcome = []) => outcome) : [script()]) };
    } catch (error) {
      if (isPlain || (isAsync && isAwaiting)) failure = error;
      if (isPlain && !isStrict) excerpts.set(error, lastThrowExcerpt()?.replace(/^.*\n/, ""));
    }
  }
  if (isUnfinished(input)) return undefined;
  throw failure;
}

module.exports = { compile, excerptOf: (error) => excerpts.get(error) ?? "" };
