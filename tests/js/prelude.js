// What every program in this folder can use, beside `gc()` and `wat(text)`. See crates/glowplug/tests/programs.rs.
(() => {
  const { is, keys, getPrototypeOf } = Object;
  const unfinished = new Set();
  let checks = 0;

  function show(value) {
    if (typeof value === "string") return JSON.stringify(value);
    if (Object(value) !== value) return is(value, -0) ? "-0" : String(value) + (typeof value === "bigint" ? "n" : "");
    if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
    return `{ ${keys(value)
      .map((key) => `${key}: ${show(value[key])}`)
      .join(", ")} }`;
  }

  /** Arrays are compared by their elements, object literals by their properties, and all else by `Object.is`. */
  function alike(actual, expected) {
    if (is(actual, expected)) return true;
    if (Object(actual) !== actual || Object(expected) !== expected) return false;
    if (Array.isArray(expected)) {
      if (!Array.isArray(actual) || actual.length !== expected.length) return false;
      for (let index = 0; index < expected.length; index++) if (!alike(actual[index], expected[index])) return false;
      return true;
    }
    if (getPrototypeOf(expected) !== Object.prototype || !alike(keys(actual), keys(expected))) return false;
    return keys(expected).every((key) => alike(actual[key], expected[key]));
  }

  globalThis.assert = (condition, message = "assertion failed") => {
    checks++;
    if (!condition) throw new Error(message);
  };

  globalThis.same = (actual, expected) => {
    checks++;
    if (!alike(actual, expected)) throw new Error(`expected ${show(expected)}, got ${show(actual)}`);
  };

  /** `action` must throw an instance of `type`, with exactly `message` if that is given. */
  globalThis.throws = (action, type, message) => {
    try {
      action();
    } catch (error) {
      assert(error instanceof type, `expected a ${type.name}, got ${String(error)}`);
      if (message !== undefined) same(error.message, message);
      return;
    }
    throw new Error(`expected a ${type.name}`);
  };

  function run([name, body]) {
    const result = body();
    if (result === undefined) return;
    unfinished.add(name);
    result.then(() => unfinished.delete(name));
  }

  const postponed = [];
  let testsBeforePostponing = Infinity;

  /** Runs `body`. If it is async, it must have finished when the jobs run out. */
  globalThis.test = (name, body) => (testsBeforePostponing-- > 0 ? run([name, body]) : void postponed.push([name, body]));

  return {
    postponeAfter: (count) => (testsBeforePostponing = count),
    runPostponed() {
      testsBeforePostponing = Infinity;
      for (let index = 0; index < postponed.length; index++) run(postponed[index]);
    },
    finish() {
      if (unfinished.size > 0) throw new Error(`never finished: ${[...unfinished].join(", ")}`);
      if (checks === 0) throw new Error("the program checked nothing");
    },
  };
})();
