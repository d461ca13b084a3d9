// What the runtime's own classes keep in private fields, for deep equality. As in Node, a blob's bytes are not read.

const fields = (...keys) => (object) => keys.map((key) => object[key]);
const listeners = (target) => require("internal/events/target").listenersOf(target);
const EVENT_FIELDS = ["type", "bubbles", "cancelable", "composed", "defaultPrevented", "target"];

/** By class: the file that has it, and what to compare of an instance. */
const CLASSES = {
  __proto__: null,
  AbortSignal: ["internal/events/abort", (signal) => [signal.aborted, signal.reason, listeners(signal)]],
  Blob: ["internal/buffer/blob", fields("size", "type")],
  BlockList: ["internal/net/addresses", fields("rules")],
  CryptoKey: ["internal/webcrypto/key", (key) => require("internal/webcrypto/key").slotsOf(key)],
  CustomEvent: ["internal/events/target", fields(...EVENT_FIELDS, "detail")],
  Event: ["internal/events/target", fields(...EVENT_FIELDS)],
  EventTarget: ["internal/events/target", listeners],
  File: ["internal/buffer/blob", fields("size", "type", "name", "lastModified")],
  KeyObject: ["internal/crypto/key-object", (key) => require("internal/crypto/key-object").materialOf(key)],
  SocketAddress: ["internal/net/addresses", fields("address", "port", "family", "flowlabel")],
  TextDecoder: ["internal/util/text", fields("encoding", "fatal", "ignoreBOM")],
  URL: ["internal/url/url", fields("href")],
};

/** @returns {unknown} `undefined` for an object of any other class. */
function hiddenStateOf(object) {
  const name = object[Symbol.toStringTag] ?? Object.getPrototypeOf(object)?.constructor?.name;
  const known = typeof name === "string" ? CLASSES[name] : undefined;
  return known && object instanceof require(known[0])[name] ? known[1](object) : undefined;
}

module.exports = { hiddenStateOf };
