// The globals that every host has, apart from the console and the timers. Each one's file is loaded on first use.

const { defineLazily } = require("internal/lazy");

/** @param {Record<string, string[]>} namesByFile Each file's exports of these names become globals. */
function defineFromFiles(namesByFile) {
  for (const [id, names] of Object.entries(namesByFile)) {
    for (const name of names) defineLazily(globalThis, name, () => require(id)[name], !/^[A-Z]/.test(name));
  }
}

/** They are also what `node:stream/web` exports. */
const STREAM_CLASSES = {
  "internal/web_streams/compression": ["CompressionStream", "DecompressionStream"],
  "internal/web_streams/byte_source": ["ReadableByteStreamController", "ReadableStreamBYOBRequest"],
  "internal/web_streams/readable": ["ReadableStream"],
  "internal/web_streams/readers": ["ReadableStreamBYOBReader", "ReadableStreamDefaultReader"],
  "internal/web_streams/strategies": ["ByteLengthQueuingStrategy", "CountQueuingStrategy"],
  "internal/web_streams/text": ["TextDecoderStream", "TextEncoderStream"],
  "internal/web_streams/transform": ["TransformStream", "TransformStreamDefaultController"],
  "internal/web_streams/value_source": ["ReadableStreamDefaultController"],
  "internal/web_streams/writable": ["WritableStream", "WritableStreamDefaultController", "WritableStreamDefaultWriter"],
};

defineFromFiles({
  ...STREAM_CLASSES,
  "internal/buffer/base64": ["atob", "btoa"],
  "internal/buffer/blob": ["Blob", "File"],
  "internal/clone/clone": ["structuredClone"],
  "internal/events/abort": ["AbortController", "AbortSignal"],
  "internal/events/exception": ["DOMException", "QuotaExceededError"],
  "internal/events/message": ["MessageEvent"],
  "internal/events/target": ["CustomEvent", "Event", "EventTarget"],
  "internal/fetch/form_data": ["FormData"],
  "internal/fetch/headers": ["Headers"],
  "internal/fetch/request": ["Request"],
  "internal/fetch/response": ["Response"],
  "internal/url/pattern": ["URLPattern"],
  "internal/url/search_params": ["URLSearchParams"],
  "internal/url/url": ["URL"],
  "internal/util/text": ["TextDecoder", "TextEncoder"],
  "internal/webcrypto/crypto": ["Crypto", "crypto"],
  "internal/webcrypto/key": ["CryptoKey"],
  "internal/webcrypto/subtle": ["SubtleCrypto"],
});

if (globalThis.WebAssembly !== undefined) {
  const { compile, instantiate } = globalThis.WebAssembly;
  const bytesOf = (source) => require("internal/fetch/wasm").moduleBytesOf(source);
  Object.assign(globalThis.WebAssembly, {
    compileStreaming: (source, options = undefined) => bytesOf(source).then((bytes) => compile(bytes, options)),
    instantiateStreaming: (source, imports = undefined, options = undefined) => bytesOf(source).then((bytes) => instantiate(bytes, imports, options)),
  });
}

/** It is a plain property from the start, since that is what mocks expect to replace. */
function defineFetch() {
  globalThis.fetch ??= { fetch: (input, init = undefined) => require("internal/fetch/fetch").fetch(input, init) }.fetch;
}

module.exports = { STREAM_CLASSES, defineFetch, defineFromFiles };
