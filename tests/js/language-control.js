/* global missing */

function logged(log, name, values) {
  const iterator = values[Symbol.iterator]();
  return { [Symbol.iterator]: () => ({ next: () => iterator.next(), return: () => (log.push(name), {}) }) };
}

test("finally runs on every way out, and may replace it", () => {
  const run = (way) => {
    const log = [];
    outer: for (const turn of [1, 2]) {
      try {
        try {
          if (way === "break") break outer;
          if (way === "continue") continue;
          if (way === "return") return log;
          if (way === "throw") throw turn;
        } finally {
          log.push("inner");
        }
        log.push("on");
      } catch (error) {
        log.push(error);
      }
    }
    return log.concat("end");
  };
  same(["break", "continue", "return", "throw"].map((way) => run(way).join()), ["inner,end", "inner,inner,end", "inner", "inner,1,inner,2,end"]);
  same((() => { let x = 1; try { return x; } finally { x = 2; } })(), 1);
  same((() => { try { return 1; } finally { inner: try { return 2; } finally { break inner; } } })(), 1);
});

test("iterators are closed from the inside out, and outside the handlers that are left", () => {
  const log = [];
  outer: for (const a of logged(log, "outer", [1, 2])) {
    for (const b of logged(log, "inner", [1])) if (a === 1) continue outer; else break outer;
  }
  same(log, ["inner", "inner", "outer"]);
  const refusing = { [Symbol.iterator]: () => ({ next: () => ({}), return() { throw new RangeError(); } }) };
  throws(() => { for (const a of refusing) try { break; } catch {} }, RangeError);
  throws(() => { for (const a of refusing) throw new SyntaxError(); }, SyntaxError);
});

test("a pattern closes only an iterator that is not done", () => {
  const log = [];
  const [a] = logged(log, "short", [1, 2]);
  const [b, c] = logged(log, "exhausted", [1]);
  const [d = 1, ...rest] = logged(log, "rest", [undefined, 2]);
  throws(() => { const [{ e }] = logged(log, "failed", [null]); }, TypeError);
  same([a, b, c, d, rest, log], [1, 1, undefined, 1, [2], ["short", "failed"]]);
});

test("generators", () => {
  const log = [];
  function* inner() {
    try { return yield 1; } catch (error) { yield error; } finally { log.push("inner"); }
  }
  function* outer() {
    for (const a of logged(log, "loop", [10])) yield a + (yield* inner());
  }
  let generator = outer();
  same([generator.next().value, generator.next(5).value, generator.return(7)], [1, 15, { value: 7, done: true }]);
  generator = outer();
  same([generator.next().value, generator.throw("sent").value, generator.return().done], [1, "sent", true]);
  same(log, ["inner", "loop", "inner", "loop"]);
});

test("async functions and generators", async () => {
  const log = [];
  async function* source() {
    try { yield Promise.resolve(1); yield* [2, Promise.resolve(3)]; } finally { log.push(await "closed"); }
  }
  for await (const value of source()) if (log.push(value) === 3) break;
  for await (const value of logged(log, "sync", [Promise.resolve(4)])) { log.push(value); break; }
  same(log, [1, 2, 3, "closed", 4, "sync"]);
  same(await (async (a = missing) => {})().catch((error) => error.name), "ReferenceError");
});

test("using", async () => {
  const log = [];
  const resource = (name, fails) => ({ [Symbol.dispose]() { log.push(name); if (fails) throw name; } });
  for (using each of [resource("each")]) {
    using none = null, second = resource("second");
    continue;
  }
  try {
    await using late = { async [Symbol.asyncDispose]() { log.push(await "late"); } };
    using early = resource("early", true);
    throw "body";
  } catch (error) {
    same([error instanceof SuppressedError, error.error, error.suppressed], [true, "early", "body"]);
  }
  same(log, ["second", "each", "early", "late"]);
});
