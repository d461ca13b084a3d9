// Turns what was typed at the REPL into a script.

const { compileScript, lastThrowExcerpt } = binding("engine");

const DECLARATION = /^\s*(?:const|let|var)\s+/;

/** The ways to read the input, the likeliest first. */
function* readings(input) {
  const expression = input.replace(/;\s*$/, "");
  if (/^\s*\{/.test(input) && expression === input) yield { source: `(${input}\n)` };
  yield { source: input, isPlain: true };
  if (!/\bawait\b/.test(input)) return;
  // A declaration would be local to the function, so it becomes an assignment to a global.
  if (DECLARATION.test(input)) yield { source: `(async () => void (${expression.replace(DECLARATION, "")}\n))()`, isAsync: true };
  yield { source: `(async () => [(${expression}\n)])()`, isAsync: true };
  yield { source: `(async () => {${input}\n;return [undefined, ($name) => eval($name)]})()`, isAsync: true };
}

/** Copies to the global object what statements have declared in their function. `read` gives a variable of its scope. */
function keepDeclarations(scope, input, read) {
  const readGlobal = (name) => scope.compile("REPL", `(${name})`)();
  const valueIn = (readFrom, name) => {
    try {
      return [readFrom(name)];
    } catch {
      // Not every word is a variable.
      return undefined;
    }
  };
  for (const name of new Set(input.match(/[\p{ID_Start}$_][\p{ID_Continue}$]*/gu))) {
    const [inner, outer] = [valueIn(read, name), valueIn(readGlobal, name)];
    if (inner !== undefined && (outer === undefined || !Object.is(inner[0], outer[0]))) Reflect.set(scope.global, name, inner[0]);
  }
}

/** Whether more lines could make the input valid. */
function isUnfinished(input) {
  const complaint = (source) => {
    try {
      return void compileScript("REPL", source);
    } catch (error) {
      return error.message;
    }
  };
  const source = /\bawait\b/.test(input) ? input.replace(/\bfor\s+await\b/g, "for").replace(/\bawait\b/g, "void") : input;
  const message = complaint(source);
  if (message === undefined) return false;
  // Closing a template, a comment, a call or a continued string changes the complaint only if one was open at the very end.
  return /end of input/.test(message) || ["`", "*/", "\n)", ...(input.endsWith("\\") ? ['\n"', "\n'"] : [])].some((closer) => [undefined, "Unexpected end of input"].includes(complaint(source + closer)));
}

/** The line and the caret for each syntax error that `compile` has thrown. */
const excerpts = new WeakMap();

/**
 * @param {import("./scope").Scope} scope
 * @returns {{ isAsync: boolean, run: () => [unknown] | Promise<[unknown]> } | undefined} `undefined` if the input is unfinished.
 *   The result is in an array, so that a promise is not taken for the wait.
 */
function compile(scope, input, name, isStrict) {
  let failure;
  for (const { source, isAsync = false, isPlain } of readings(input)) {
    // As a script, `await (x)` would be a call.
    if (isPlain && /^\s*await\b/.test(input)) continue;
    try {
      // Without the `void`, the directive would be the value of a declaration.
      const script = scope.compile(name, isStrict ? `"use strict"; void 0; ${source}` : source);
      const conclude = ([value, read] = []) => (read !== undefined && keepDeclarations(scope, input, read), [value]);
      return { isAsync, run: () => (isAsync ? script().then(conclude) : [script()]) };
    } catch (error) {
      if (isPlain || failure === undefined) failure = error;
      if (isPlain && !isStrict) excerpts.set(error, lastThrowExcerpt()?.replace(/^.*\n/, ""));
    }
  }
  if (isUnfinished(input)) return undefined;
  throw failure;
}

module.exports = { compile, excerptOf: (error) => excerpts.get(error) ?? "" };
