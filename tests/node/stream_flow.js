// Streams that must not stall, and errors that must not vanish.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const { Duplex, PassThrough, Readable, Stream, Writable, duplexPair, pipeline } = require("node:stream");
const { runCases, text, turn } = require("./support/cases");

runCases({
  async "a duplex made of a readable ends with its last read"() {
    const duplex = Duplex.from(new Readable({ read() { this.push("all"); this.push(null); } }));
    let chunk;
    await once(duplex.once("readable", () => (chunk = duplex.read())), "end");
    assert.equal(`${chunk}`, "all");
  },

  async "a promise's rejection is its stream's error, though nothing reads"() {
    assert.deepEqual(await once(Duplex.from(Promise.reject("refused")), "error"), ["refused"]);
  },

  async "a slow call does not keep later ones from starting"() {
    const gate = Promise.withResolvers();
    const double = async (number) => (number === 0 && (await gate.promise), number === 2 && gate.resolve(), number * 2);
    assert.deepEqual(await Readable.from([0, 1, 2]).map(double, { concurrency: 2 }).toArray(), [0, 2, 4]);
  },

  async "finished results are bounded by highWaterMark"() {
    const [gate, started] = [Promise.withResolvers(), []];
    const all = Readable.from([0, 1, 2, 3, 4, 5, 6]).forEach((number) => (started.push(number), number === 0 && gate.promise), { concurrency: 2, highWaterMark: 3 });
    await turn();
    assert.deepEqual(started, [0, 1, 2, 3, 4]);
    gate.resolve();
    await all;
  },

  async "an abort ends an operator whose callback hangs"() {
    const controller = new AbortController();
    const found = Readable.from([1]).find(() => new Promise(() => {}), { signal: controller.signal });
    controller.abort();
    await assert.rejects(found, { name: "AbortError" });
    await assert.rejects(Readable.from([1]).take(1, { signal: controller.signal }).toArray(), { name: "AbortError" });
  },

  async "a source flows again once a stuck target is unpiped"() {
    const [source, seen] = [Readable.from(["a", "b", "c"], { highWaterMark: 1 }), []];
    const stuck = new Writable({ highWaterMark: 1, write: () => setImmediate(() => source.unpipe(stuck)) });
    source.on("data", (chunk) => seen.push(chunk)).pipe(stuck);
    await once(source, "end");
    assert.deepEqual(seen, ["a", "b", "c"]);
  },

  async "the stream that a pipeline gives keeps its data and its later errors"() {
    async function finishedSink() {
      const { promise, resolve } = Promise.withResolvers();
      const sink = pipeline(Readable.from(["a"]), async function* (chunks) { yield* chunks; }, resolve);
      return (await promise, sink);
    }
    assert.equal(await text(await finishedSink()), "a");
    assert.equal((await finishedSink()).listenerCount("error"), 0);
  },

  async "an iterator that spares its stream leaves no listeners"() {
    const stream = Readable.from([1]);
    assert.deepEqual(await Array.fromAsync(stream.iterator({ destroyOnReturn: false })), [1]);
    assert.deepEqual(stream.eventNames(), []);
  },

  async "an old pipe sees a listener that was added with once"() {
    const target = new PassThrough();
    const heard = once(target, "error");
    new Stream().pipe(target).destroy(new Error("heard"));
    assert.equal((await heard)[0].message, "heard");
  },

  async "one side of a pair hears that the other has gone"() {
    const [near, far] = duplexPair();
    near.destroy();
    await once(far.resume(), "end");
  },
});
