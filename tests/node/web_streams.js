// Web streams where they meet the rest of the runtime. `cargo xtask wpt streams` tests the standard itself.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs/promises");
const { Duplex, PassThrough, Readable, Writable, addAbortSignal, compose, isDisturbed } = require("node:stream");
const consumers = require("node:stream/consumers");
const { finished, pipeline } = require("node:stream/promises");
const { Worker } = require("node:worker_threads");
const zlib = require("node:zlib");
const { runCases, text, turn } = require("./support/cases.js");

const upperCase = () => new TransformStream({ transform: (chunk, controller) => controller.enqueue(`${chunk}`.toUpperCase()) });
const collecting = (chunks) => new WritableStream({ write: (chunk) => void chunks.push(chunk), close: () => void chunks.push("closed") });

runCases({
  async "a pipe reads no further than its destination has room for"() {
    let pulls = 0;
    const gate = Promise.withResolvers();
    const source = new ReadableStream({ pull: (controller) => (++pulls < 20 ? controller.enqueue(pulls) : controller.close()) });
    const piped = source.pipeThrough(upperCase()).pipeTo(new WritableStream({ write: () => gate.promise }));
    await turn();
    assert.ok(pulls < 6);
    gate.resolve();
    await piped;
    assert.deepEqual([pulls, source.locked, isDisturbed(source)], [20, false, true]);
  },

  async "both branches of a byte stream get all of it"() {
    const [left, right] = new Blob(["abcdef"]).stream().tee();
    const reader = left.getReader({ mode: "byob" });
    const { value } = await reader.read(new Uint16Array(2));
    assert.deepEqual([Buffer.from(value.buffer).toString(), await consumers.text(right)], ["abcd", "abcdef"]);
  },

  async "adapters"() {
    assert.equal(await consumers.text(Readable.toWeb(Readable.from([Buffer.from("a"), Buffer.from("b")]))), "ab");
    assert.equal(await text(Readable.fromWeb(new Blob(["abc"]).stream())), "abc");
    const { readable, writable } = Duplex.toWeb(new PassThrough());
    const [passed] = await Promise.all([consumers.text(readable), new Blob(["abc"]).stream().pipeTo(writable)]);
    assert.equal(passed, "abc");
    const chunks = [];
    await finished(Writable.fromWeb(collecting(chunks), { decodeStrings: false }).end("last"));
    assert.deepEqual(chunks, ["last", "closed"]);
    assert.equal(await text(Duplex.fromWeb(upperCase()).end("abc")), "ABC");
  },

  async "failures and cancelling cross an adapter"() {
    const node = new PassThrough();
    await Readable.toWeb(node).cancel(new RangeError("enough"));
    assert.equal(node.errored.message, "enough");
    await assert.rejects(consumers.text(Readable.toWeb(new Readable({ read() { this.destroy(new URIError()); } }))), URIError);
    await assert.rejects(text(Readable.fromWeb(new ReadableStream({ pull: (controller) => controller.error(new URIError()) }))), URIError);
    await assert.rejects(finished(addAbortSignal(AbortSignal.abort(), new ReadableStream())), { name: "AbortError" });
  },

  async "pipeline and compose"() {
    const chunks = [];
    await pipeline(ReadableStream.from(["a", "b"]), upperCase(), new PassThrough({ objectMode: true }), collecting(chunks));
    assert.deepEqual(chunks, ["A", "B", "closed"]);
    assert.equal(await text(compose(upperCase(), new PassThrough()).end("abc")), "ABC");
    const failing = new WritableStream({ write: () => Promise.reject(new URIError()) });
    await assert.rejects(pipeline(Readable.from(["a"]), failing), URIError);
  },

  async "compression"() {
    const plain = Buffer.from("some text ".repeat(10_000));
    for (const [format, undo] of [["gzip", zlib.gunzipSync], ["deflate-raw", zlib.inflateRawSync], ["brotli", zlib.brotliDecompressSync]]) {
      const squeezed = await consumers.buffer(new Blob([plain]).stream().pipeThrough(new CompressionStream(format)));
      const restore = (bytes) => consumers.buffer(new Blob([bytes]).stream().pipeThrough(new DecompressionStream(format)));
      assert.deepEqual([undo(squeezed), await restore(squeezed)], [plain, plain]);
      await assert.rejects(restore(squeezed.subarray(0, -3)), TypeError);
    }
  },

  async "a file"() {
    await fs.writeFile("file", "x".repeat(40_000));
    const handle = await fs.open("file");
    assert.equal((await consumers.text(handle.readableWebStream({ autoClose: true }))).length, 40_000);
    assert.equal(handle.fd, -1);
  },

  async "a transferred stream that is left open lets the process end"() {
    const [original, written] = [new WritableStream({ write: (chunk) => written.resolve(chunk) }), Promise.withResolvers()];
    structuredClone(original, { transfer: [original] }).getWriter().write("chunk");
    assert.equal(await written.promise, "chunk");
  },

  async "streams move to a worker"() {
    const [chunks, readable] = [[], ReadableStream.from(["a", "b"])];
    const done = Promise.withResolvers();
    const writable = new WritableStream({ write: (chunk) => void chunks.push(chunk), close: done.resolve });
    assert.throws(() => structuredClone(readable), /transferList/);
    const program = "const { readable, writable } = require('node:worker_threads').workerData; readable.pipeTo(writable);";
    const worker = new Worker(program, { eval: true, workerData: { readable, writable }, transferList: [readable, writable] });
    await Promise.all([done.promise, once(worker, "exit")]);
    assert.deepEqual(chunks, ["a", "b"]);
  },
});
