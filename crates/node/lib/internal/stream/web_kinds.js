// Telling the web's streams from Node's, without loading them.

const PROBES = require("internal/web_streams/probes");

const isWebStream = (value) => typeof value === "object" && value !== null && PROBES.ending in value;
const isWebReadable = (value) => isWebStream(value) && PROBES.isReadable in value;
/** Such as a `TransformStream`. */
const isWebPair = (value) => typeof value?.on !== "function" && isWebStream(value?.readable) && isWebStream(value.writable);

/** The `toWeb` and `fromWeb` of one of the three classes. */
function webAdaptersFor(className) {
  const adapters = () => require("internal/stream/web_adapters")[className];
  return { fromWeb: (stream, options) => adapters().fromWeb(stream, options), toWeb: (stream, options) => adapters().toWeb(stream, options) };
}

/** A stream of Node's in the place of a web stream or a pair, which passes its chunks on as they are. Any other value stays. */
function asNodeStream(value) {
  const className = isWebPair(value) ? "Duplex" : isWebReadable(value) ? "Readable" : isWebStream(value) ? "Writable" : undefined;
  return className === undefined ? value : webAdaptersFor(className).fromWeb(value, { objectMode: true, allowHalfOpen: true, highWaterMark: 1 });
}

module.exports = { PROBES, asNodeStream, isWebPair, isWebStream, webAdaptersFor };
