// <https://nodejs.org/api/webstreams.html>. Packages load this to test values with `instanceof`; nothing can be made.

const { absent } = require("internal/absent");

module.exports = absent("web streams", `ReadableStream ReadableStreamDefaultReader ReadableStreamBYOBReader ReadableStreamBYOBRequest
  ReadableStreamDefaultController ReadableByteStreamController WritableStream WritableStreamDefaultWriter WritableStreamDefaultController
  TransformStream TransformStreamDefaultController ByteLengthQueuingStrategy CountQueuingStrategy TextEncoderStream TextDecoderStream
  CompressionStream DecompressionStream`);
