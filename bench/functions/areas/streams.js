"use strict";
const { calls, drainAsync, list, text } = require("../inputs.js");
const { Readable, Writable, PassThrough, Duplex, compose, promises } = require("node:stream");
const [consumers, readline] = [require("node:stream/consumers"), require("node:readline")];

exports.fixed = () => ({
  "node:stream": calls("Readable Writable Duplex Transform PassThrough", "new stream.NAME()", { stream: require("node:stream") }),
  globalThis: calls("ReadableStream WritableStream TransformStream", "new NAME()"),
});

exports.sized = (n) => {
  const chunks = list(n / 10, () => Buffer.from(`${text(63)}\n`));
  const source = () => new Readable({ read() { chunks.forEach((chunk) => this.push(chunk)); this.push(null); } });
  const sink = () => new Writable({ write: (chunk, encoding, done) => done() });
  const webSource = () => new ReadableStream({ start(controller) { chunks.forEach((chunk) => controller.enqueue(chunk)); controller.close(); } });
  const through = (...transforms) => drainAsync(transforms.reduce((stream, transform) => stream.pipeThrough(transform), webSource()));
  return {
    "node:stream": { compose: () => drainAsync(compose(source(), new PassThrough())) },
    "node:stream/promises": { pipeline: () => promises.pipeline(source(), new PassThrough(), sink()), finished: () => promises.finished(source().resume()) },
    "node:stream/consumers": calls("arrayBuffer blob buffer bytes text", "consumers.NAME(source())", { consumers, source }),
    "node:stream.Duplex": { from: () => drainAsync(Duplex.from(chunks)) },
    "node:stream.Readable": {
      from: () => drainAsync(Readable.from(chunks)),
      fromWeb: () => drainAsync(Readable.fromWeb(webSource())),
      toWeb: () => drainAsync(Readable.toWeb(source())),
    },
    "node:stream.Readable.prototype": {
      ...calls("map filter flatMap", "Readable.from(chunks).NAME((x) => [x]).toArray()", { Readable, chunks }),
      ...calls("forEach find some reduce", "Readable.from(chunks).NAME(() => false)", { Readable, chunks }),
      ...calls("take drop", "Readable.from(chunks).NAME(chunks.length >> 1).toArray()", { Readable, chunks }),
      every: () => Readable.from(chunks).every(() => true),
      read: () => { const stream = source(); while (stream.read(16) !== null); return stream; },
      pipe: () => promises.finished(source().pipe(sink())),
      setEncoding: () => source().setEncoding("utf8").toArray(),
      toArray: () => source().toArray(),
    },
    "node:stream.Writable.prototype": { write: () => { const stream = sink(); chunks.forEach((chunk) => stream.write(chunk)); return promises.finished(stream.end()); } },
    "node:readline": { createInterface: () => drainAsync(readline.createInterface({ input: source() })) },
    ReadableStream: { from: () => drainAsync(ReadableStream.from(chunks)) },
    "ReadableStream.prototype": {
      cancel: () => webSource().cancel(),
      getReader: async () => { const reader = webSource().getReader(); while (!(await reader.read()).done); },
      pipeThrough: () => through(new TransformStream()),
      pipeTo: () => webSource().pipeTo(new WritableStream()),
      tee: () => Promise.all(webSource().tee().map(drainAsync)),
      values: () => drainAsync(webSource()),
    },
    "WritableStream.prototype": { getWriter: () => { const writer = new WritableStream().getWriter(); chunks.forEach((chunk) => writer.write(chunk)); return writer.close(); } },
    globalThis: {
      TextDecoderStream: () => through(new TextDecoderStream()),
      TextEncoderStream: () => through(new TextDecoderStream(), new TextEncoderStream()),
      CompressionStream: () => through(new CompressionStream("gzip")),
      DecompressionStream: () => through(new CompressionStream("gzip"), new DecompressionStream("gzip")),
    },
  };
};
