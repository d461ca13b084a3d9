// <https://nodejs.org/api/stream.html>

const { defineLazily } = require("internal/lazy");
const { Stream } = require("internal/stream/base");
const { compose } = require("internal/stream/compose");
const { Duplex, PassThrough, Transform, duplexPair } = require("internal/stream/duplex");
const { destroyStream, errorOf, finished, isDestroyed, isReadable, isWritable } = require("internal/stream/finished");
const { addAbortSignal, getDefaultHighWaterMark, setDefaultHighWaterMark } = require("internal/stream/lifecycle");
const { pipeline } = require("internal/stream/pipeline");
const { Readable } = require("internal/stream/readable");
const { PROBES } = require("internal/stream/web_kinds");
const { Writable } = require("internal/stream/writable");

for (const [name, value] of Object.entries(require("internal/stream/operators"))) {
  Object.defineProperty(Readable.prototype, name, { value, writable: true, configurable: true });
}

module.exports = Object.assign(Stream, {
  Duplex, PassThrough, Readable, Stream, Transform, Writable, addAbortSignal, compose, duplexPair, finished, getDefaultHighWaterMark,
  isDestroyed, isReadable, isWritable, pipeline, setDefaultHighWaterMark,
  destroy: destroyStream,
  isErrored: (stream) => Boolean(stream && (stream[PROBES.isErrored] ?? errorOf(stream))),
  isDisturbed: (stream) => Boolean(stream?.[PROBES.isDisturbed] ?? (stream?.readableDidRead || stream?.readableAborted)),
});

defineLazily(Stream, "promises", () => require("stream/promises"));
for (const name of ["finished", "pipeline"]) {
  Object.defineProperty(Stream[name], Symbol.for("nodejs.util.promisify.custom"), { get: () => require("stream/promises")[name] });
}
