const assert = require("node:assert/strict");
const { once } = require("node:events");
const Stream = require("node:stream");
const consumers = require("node:stream/consumers");
const { finished, pipeline } = require("node:stream/promises");
const { setImmediate: nextTurn } = require("node:timers/promises");
const { Duplex, PassThrough, Readable, Transform, Writable } = Stream;

function record(stream, names, log = []) {
  for (const name of names.split(" ")) stream.on(name, (value) => log.push(value === undefined ? name : `${name} ${value}`));
  return log;
}
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()), flush: (done) => done(null, "!") });
const collector = (into, options) => new Writable({ objectMode: true, write: (chunk, _, done) => (into.push(chunk), setImmediate(done)), ...options });

const tests = {
  async eventOrder() {
    const through = new PassThrough();
    const log = record(through, "resume data prefinish finish end close");
    through.write("a", () => log.push("wrote"));
    through.end("b", () => log.push("ended"));
    await once(through, "close");
    assert.deepEqual(log, ["data a", "data b", "prefinish", "resume", "wrote", "end", "ended", "finish", "close"]);
  },

  async pausedReads() {
    const source = new Readable({ read() {} });
    for (const part of ["ab", "cd", "é"]) source.push(part);
    assert.equal(`${source.read(3)}`, "abc");
    assert.equal(source.read(9), null);
    source.unshift("c");
    source.push(null);
    assert.equal((await source.setEncoding("utf8").toArray()).join(""), "cdé");
    assert.deepEqual([source.readableEnded, source.destroyed, source._readableState.length], [true, true, 0]);
  },

  async backpressure() {
    let [made, lead] = [0, 0];
    const [fast, slow] = [[], []];
    const source = new Readable({ objectMode: true, highWaterMark: 2, read() { this.push(made < 100 ? made++ : null); } });
    source.on("data", () => (lead = Math.max(lead, made - slow.length)));
    await Promise.all([finished(source.pipe(collector(fast))), finished(source.pipe(collector(slow, { highWaterMark: 2 })))]);
    assert.deepEqual([fast.length, slow.length], [100, 100]);
    assert.ok(lead <= 6);
  },

  async corkingAndConstruction() {
    const log = [];
    const sink = new Writable({
      construct: (done) => setImmediate(() => (log.push("ready"), done())),
      writev: (chunks, done) => (log.push(chunks.map(({ chunk }) => chunk).join("+")), done()),
      final: (done) => (log.push("final"), setImmediate(done)),
    });
    sink.cork();
    sink.write("a");
    await finished(sink.end("b"));
    assert.deepEqual(log, ["ready", "a+b", "final"]);
  },

  async failures() {
    const sink = new Writable({ write: (_chunk, _, done) => setImmediate(done, new Error("full")) });
    const log = record(sink, "error finish close");
    for (const part of "ab") sink.write(part, (error) => log.push(`${part} ${error.message}`));
    await assert.rejects(finished(sink), /full/);
    assert.deepEqual(log, ["a full", "b full", "error Error: full", "close"]);
    const ended = new PassThrough().end();
    ended.write("late");
    await assert.rejects(finished(ended), { code: "ERR_STREAM_WRITE_AFTER_END" });
    await assert.rejects(finished(new PassThrough().destroy()), { code: "ERR_STREAM_PREMATURE_CLOSE" });
  },

  async pipelines() {
    const twice = async function* (source) { for await (const chunk of source) yield `${chunk}${chunk}`; };
    assert.equal(await pipeline(["a", "b"], twice, upper(), consumers.text), "AABB!");
    const [source, middle] = [new Readable({ read() { this.push("x"); } }), upper()];
    await assert.rejects(pipeline(source, middle, new Writable({ write: (_chunk, _, done) => done(new Error("no")) })), /no/);
    assert.ok(source.destroyed && middle.destroyed);
    await assert.rejects(pipeline(async function* () { yield "a"; throw new Error("source"); }, collector([])), /source/);
    await assert.rejects(pipeline(new PassThrough(), collector([]), { signal: AbortSignal.abort() }), { name: "AbortError" });
    const endedEarly = collector([]);
    await assert.rejects(Promise.all([pipeline(new PassThrough(), endedEarly), endedEarly.end()]), { code: "ERR_STREAM_PREMATURE_CLOSE" });
    assert.equal(await consumers.text(Stream.compose(twice, upper()).end("c")), "CC!");
    assert.deepEqual(await consumers.json(Duplex.from(["[1,", "2]"])), [1, 2]);
    const [left, right] = Stream.duplexPair();
    left.end("over");
    assert.equal(await consumers.text(right), "over");
  },

  async operators() {
    const slowDouble = async (number) => (number % 2 && (await nextTurn()), number * 2);
    const numbers = () => Readable.from([1, 2, 3, 4, 5]);
    assert.deepEqual(await numbers().map(slowDouble, { concurrency: 3 }).filter((n) => n !== 4).drop(1).take(2).toArray(), [6, 8]);
    assert.equal(await numbers().flatMap((n) => [n, n]).reduce((sum, n) => sum + n), 30);
    assert.deepEqual([await numbers().find((n) => n > 2), await numbers().every((n) => n < 5)], [3, false]);
    const source = numbers();
    for await (const number of source) if (number === 2) break;
    assert.ok(source.destroyed);
  },

  async oldPatterns() {
    function Counter() {
      Transform.call(this, { objectMode: true });
    }
    Object.setPrototypeOf(Counter.prototype, Transform.prototype);
    Counter.prototype._transform = (chunk, _, done) => done(null, chunk.length);
    const old = Object.assign(new Stream(), { readable: true });
    const counter = old.pipe(new Counter());
    old.emit("data", "abc");
    old.emit("end");
    assert.ok(counter instanceof Writable && counter instanceof Stream && PassThrough() instanceof Duplex);
    assert.deepEqual(await counter.toArray(), [3]);
  },

  async standardStreams() {
    assert.equal(await consumers.text(process.stdin), "");
    await pipeline(["do", "ne"], process.stdout, { end: false });
    process.stdout.write("\n");
  },
};

(async () => {
  for (const test of Object.values(tests)) await test();
})();
