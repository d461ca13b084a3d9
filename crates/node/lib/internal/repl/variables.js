// An input that awaits runs inside an async function, so what it declares is local. Later inputs reach each such variable through an
// accessor on the global object, and so share it with the closures that the input has made.

const { compileScript } = binding("engine");

const WORD = /[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const REDECLARATION = /^Identifier '(.+)' has already been declared/;

/** These getters run none of the program's code. */
const getters = new WeakSet();

/** The message of the source's syntax error, if it has one. */
function complaintAbout(source) {
  try {
    return void compileScript("REPL", source);
  } catch (error) {
    return error.message;
  }
}

const isAsyncBody = (source) => complaintAbout(`async () => {${source}\n}`) === undefined;

/** The names that statements declare at their top level are those that cannot be declared again after them. */
function declaredNames(statements) {
  const others = new Set([...new Set(statements.match(WORD))].filter((word) => isAsyncBody(`let ${word}`)));
  const declared = [];
  for (;;) {
    const [, name] = REDECLARATION.exec(complaintAbout(`async () => {${statements}\n;let ${[...others]}}`)) ?? [];
    if (!others.delete(name)) return declared;
    declared.push(name);
  }
}

/** A function that takes `share`, and calls it with a getter and a setter for each variable before it runs `body`. */
function sharingFunction(statements, body) {
  const accessors = declaredNames(statements).map((name) => `["${name}", () => ${name}, ($$value) => ${name} = $$value]`);
  return `(async ($$share) => {$$share([${accessors}]); ${body}\n})`;
}

function isUninitialized(get) {
  try {
    get();
    return false;
  } catch {
    return true;
  }
}

/**
 * Runs a function that `sharingFunction` has written.
 * @param {import("./scope").Scope} scope
 */
async function runSharing(scope, work) {
  const copied = [];
  function share(variables) {
    for (const [name, get, set] of variables) {
      // This throws if an earlier input has a `let` of the name, which would hide the accessor.
      scope.global.eval(`var ${name}`);
      const isLexical = isUninitialized(get);
      // A `var` that is declared again keeps its value.
      if (!isLexical && get() === undefined && !isUninitialized(() => scope.global[name])) set(scope.global[name]);
      getters.add(get);
      if (Reflect.defineProperty(scope.global, name, { get, set, configurable: true })) continue;
      if (isLexical) throw new SyntaxError(`Identifier '${name}' has already been declared`);
      // A plain input's `var` or `function` cannot become an accessor, so it gets the value at the end.
      copied.push([name, get]);
    }
  }
  try {
    return await work(share);
  } finally {
    for (const [name, get] of copied) scope.global[name] = get();
  }
}

module.exports = { complaintAbout, isAsyncBody, isVariableGetter: (get) => getters.has(get), runSharing, sharingFunction };
