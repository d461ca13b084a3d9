// TextEncoderStream and TextDecoderStream.

const { encodeUtf8 } = require("internal/buffer/bytes");
const { invalidType } = require("internal/coded_errors");
const { TextDecoder } = require("internal/util/text");
const { ignore } = require("internal/web_streams/common");
const { pipe } = require("internal/web_streams/pipe");
const { sourceOf } = require("internal/web_streams/readable");
const { Transformer } = require("internal/web_streams/transform");
const { INSPECT, behindProxy, exposeAsInterface, isObject, showAs } = require("internal/webidl");

const STREAMING = { stream: true };
const endsInLeadSurrogate = (text) => (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;

function encoding() {
  // Its other half may start the next chunk.
  let heldSurrogate = "";
  const emit = (text) => void (text !== "" && transformer.enqueue(encodeUtf8(text)));
  const transformer = new Transformer({
    transform(chunk) {
      const text = `${heldSurrogate}${chunk}`;
      heldSurrogate = endsInLeadSurrogate(text) ? text.at(-1) : "";
      emit(heldSurrogate === "" ? text : text.slice(0, -1));
    },
    flush: () => emit(heldSurrogate),
  });
  return transformer;
}

function decoding(decoder) {
  const emit = (text) => void (text !== "" && transformer.enqueue(text));
  const transformer = new Transformer({
    transform(chunk) {
      if (chunk === undefined) throw invalidType("chunk", "an instance of ArrayBuffer or ArrayBufferView", chunk);
      emit(decoder.decode(chunk, STREAMING));
    },
    flush: () => emit(decoder.decode()),
  });
  return transformer;
}

/** The text of a stream of UTF-8, which it locks. */
function decodeStream(stream) {
  const { sink, readable } = decoding(new TextDecoder());
  pipe(sourceOf(stream), sink).catch(ignore);
  return readable;
}

let encoderOf, decoderOf;
const ownEncoder = (value) => encoderOf(value) ?? behindProxy(encoderOf, value, "TextEncoderStream");
const ownDecoder = (value) => decoderOf(value) ?? behindProxy(decoderOf, value, "TextDecoderStream");

class TextEncoderStream {
  #transformer = encoding();

  static {
    encoderOf = (value) => (isObject(value) && #transformer in value ? value.#transformer : undefined);
  }

  get encoding() {
    ownEncoder(this);
    return "utf-8";
  }

  get readable() {
    return ownEncoder(this).readable;
  }

  get writable() {
    return ownEncoder(this).writable;
  }

  [INSPECT](...context) {
    const { readable, writable } = ownEncoder(this);
    return showAs(this, { encoding: this.encoding, readable, writable }, ...context);
  }
}

class TextDecoderStream {
  #parts;

  static {
    decoderOf = (value) => (isObject(value) && #parts in value ? value.#parts : undefined);
  }

  constructor(label = "utf-8", options = undefined) {
    const decoder = new TextDecoder(label, options);
    const { readable, writable } = decoding(decoder);
    this.#parts = { encoding: decoder.encoding, fatal: decoder.fatal, ignoreBOM: decoder.ignoreBOM, readable, writable };
  }

  get encoding() {
    return ownDecoder(this).encoding;
  }

  get fatal() {
    return ownDecoder(this).fatal;
  }

  get ignoreBOM() {
    return ownDecoder(this).ignoreBOM;
  }

  get readable() {
    return ownDecoder(this).readable;
  }

  get writable() {
    return ownDecoder(this).writable;
  }

  [INSPECT](...context) {
    return showAs(this, ownDecoder(this), ...context);
  }
}

[TextEncoderStream, TextDecoderStream].forEach(exposeAsInterface);

module.exports = { TextDecoderStream, TextEncoderStream, decodeStream };
