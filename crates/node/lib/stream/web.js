// <https://nodejs.org/api/webstreams.html>. Packages load this to test values with `instanceof`; nothing can be made.

const { unsupported } = require("internal/errors");

const NAMES = `ReadableStream WritableStream TransformStream ByteLengthQueuingStrategy CountQueuingStrategy TextEncoderStream
  TextDecoderStream CompressionStream DecompressionStream`;

for (const name of NAMES.split(/\s+/)) {
  exports[name] = function () {
    throw unsupported(`web streams (${name})`);
  };
}
