// The body of a request or a response, and the methods that read it. Few programs ask for its `ReadableStream`, so it has
// one only from then on.

const { concat, decode, decodeUtf8, encodeUtf8, isolate, viewOf } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");
const { Incoming, MAX_WHOLE_SIZE, tooLarge } = require("internal/fetch/incoming");
const { isUint8Array } = require("internal/util/types");
const { isObject, unwrapped } = require("internal/webidl");

/** @typedef {string | Uint8Array | Incoming | ReadableStream} Content Bytes may be shared with a blob or a clone, and never change. */

const readables = () => require("internal/web_streams/readable");
const isFixed = (content) => typeof content === "string" || ArrayBuffer.isView(content);
const toBytes = (content) => (typeof content === "string" ? encodeUtf8(content) : content);

/** Leaves a stream as if it had been read to its end. */
function retire(stream) {
  const source = readables().sourceOf(stream);
  source.acquire();
  source.cancel();
}

class Body {
  /** @type {Content} */
  #content;
  #stream;
  #isTaken = false;

  constructor(content) {
    this.#content = content;
    this.#stream = isFixed(content) || content instanceof Incoming ? undefined : content;
  }

  /** Whether it could be sent twice. */
  get isFixed() {
    return isFixed(this.#content);
  }

  get isUsed() {
    return this.#isTaken || (this.#stream !== undefined && readables().sourceOf(this.#stream).isDisturbed);
  }

  get isUnusable() {
    return this.isUsed || (this.#stream !== undefined && readables().sourceOf(this.#stream).lock !== null);
  }

  get stream() {
    if (this.#stream !== undefined) return this.#stream;
    if (this.#isTaken) retire((this.#stream = readables().createByteStream({})));
    else this.#stream = this.isFixed ? require("internal/buffer/blob").streamOver(toBytes(this.#content), Infinity) : this.#content.toStream();
    return this.#stream;
  }

  /** @returns {Content} The body must be usable, and afterwards is not. */
  take() {
    this.#isTaken = true;
    if (this.#stream === undefined) return this.#content;
    if (!this.isFixed) return this.#stream;
    retire(this.#stream);
    return this.#content;
  }

  /** Gives a new body with what this one had. */
  move() {
    const content = this.take();
    return new Body(content === this.#stream ? content.pipeThrough(new (require("internal/web_streams/transform").TransformStream)()) : content);
  }

  clone() {
    if (this.isFixed) return new Body(this.#content);
    const [kept, given] = require("internal/web_streams/tee").tee(readables().sourceOf(this.stream), true);
    this.#stream = kept;
    return new Body(given);
  }
}

function toChunk(value) {
  const bytes = typeof value === "string" ? encodeUtf8(value) : viewOf(value)?.slice();
  if (bytes === undefined) throw new TypeError("Received non-Uint8Array chunk");
  return bytes;
}

/** Node takes any async iterable for a body, such as one of its own streams. */
function streamFromIterable(iterable) {
  const iterator = iterable[Symbol.asyncIterator]();
  return readables().createByteStream({
    async pull(source) {
      for (let step; !(step = await iterator.next()).done; ) {
        const bytes = toChunk(step.value);
        if (bytes.length > 0) return source.enqueueOwn(bytes);
      }
      return source.finish();
    },
    cancel: () => iterator.return?.(),
  });
}

const textBody = (text) => ({ content: text, type: "text/plain;charset=UTF-8" });

/** @returns {{ content: Content, type?: string }} <https://fetch.spec.whatwg.org/#concept-bodyinit-extract> */
function extract(given) {
  if (!isObject(given)) return textBody(`${given}`);
  const bytes = viewOf(given);
  if (bytes !== undefined) return { content: bytes.slice() };
  const object = unwrapped(given);
  const source = readables().sourceOf(object);
  if (source?.isDisturbed || source?.lock) throw new TypeError("Response body object should not be disturbed or locked");
  if (source !== undefined) return { content: object };
  const blob = require("internal/buffer/blob").contentsOf(object);
  if (blob !== undefined) return { content: blob.bytes, type: blob.type || undefined };
  const params = require("internal/url/search_params").listOf(object);
  if (params !== undefined) return { content: require("internal/url/form_encoding").serializeForm(params.pairs), type: "application/x-www-form-urlencoded;charset=UTF-8" };
  const form = require("internal/fetch/form_data").listOf(object);
  if (form !== undefined) return require("internal/fetch/multipart").serializeMultipart(form.pairs);
  return typeof given[Symbol.asyncIterator] === "function" ? { content: streamFromIterable(given) } : textBody(`${given}`);
}

/** Makes a body from what a program has given, and adds its type to the headers unless they have one. */
function toBody(given, headerList) {
  const { content, type } = extract(given);
  if (type !== undefined && !headerList.has("content-type")) headerList.set("content-type", type);
  return new Body(content);
}

/** @returns {Promise<Uint8Array>} The bytes are the caller's own. */
function readAllBytes(stream) {
  const source = readables().sourceOf(stream);
  const chunks = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    const readOn = () => source.read(request);
    const request = {
      onChunk(chunk) {
        if (!isUint8Array(chunk)) return reject(new TypeError("Received non-Uint8Array chunk"));
        if ((size += chunks[chunks.push(new Uint8Array(chunk)) - 1].length) > MAX_WHOLE_SIZE) return resolve(source.cancel().then(() => Promise.reject(tooLarge())));
        return Promise.resolve().then(readOn);
      },
      onClose: () => resolve(chunks.length === 1 ? chunks[0] : concat(chunks)),
      onError: reject,
    };
    source.acquire();
    readOn();
  });
}

const unusable = () => new TypeError("Body is unusable: Body has already been read");

/** `fromBytes` may keep the bytes. `fromText` spares a body that is a string its trip through them. */
function consume(body, fromBytes, fromText = undefined) {
  if (body?.isUnusable) throw unusable();
  const content = body === null ? "" : body.take();
  if (typeof content === "string") return Promise.resolve(fromText ? fromText(content) : fromBytes(encodeUtf8(content)));
  if (ArrayBuffer.isView(content)) return Promise.resolve(fromBytes(fromText ? content : content.slice()));
  if (!(content instanceof Incoming)) return readAllBytes(content).then(fromBytes);
  return content.collect().then((chunks) => fromBytes(chunks.length !== 1 ? concat(chunks) : fromText ? chunks[0] : isolate(chunks[0])));
}

/** What the text would be after encoding and decoding. */
const asDecoded = (text) => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text).toWellFormed();
const parseBytes = (bytes) => JSON.parse(decodeUtf8(bytes));
const parseText = (text) => JSON.parse(asDecoded(text));

/** The last type that can be parsed counts. */
function mediaTypeOf(headerList) {
  const { MIMEType } = require("internal/util/mime");
  const listed = headerList.get("content-type")?.match(/(?:"(?:[^"\\]|\\.)*"?|[^",])+/gs) ?? [];
  return listed.map((text) => MIMEType.parse(text)).findLast((type) => type !== null && type.essence !== "*/*");
}

function toForm(bytes, type) {
  const { formWith } = require("internal/fetch/form_data");
  if (type?.essence === "multipart/form-data") return formWith(require("internal/fetch/multipart").parseMultipart(bytes, type.params.get("boundary")));
  if (type?.essence === "application/x-www-form-urlencoded") return formWith(require("internal/url/form_encoding").parseForm(decode(bytes, UTF8)));
  throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
}

/** @param {(receiver: unknown) => { body: Body | null, headerList: object }} own Throws for what is not an instance. */
function defineBodyMembers({ prototype }, own) {
  function read(receiver, fromBytes, fromText) {
    try {
      return consume(own(receiver).body, fromBytes, fromText);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  Object.defineProperties(prototype, Object.getOwnPropertyDescriptors({
    get body() {
      return own(this).body?.stream ?? null;
    },
    get bodyUsed() {
      return own(this).body?.isUsed ?? false;
    },
    blob() {
      return read(this, (bytes) => require("internal/buffer/blob").blobOver(bytes, `${mediaTypeOf(own(this).headerList) ?? ""}`));
    },
    arrayBuffer() {
      return read(this, (bytes) => bytes.buffer);
    },
    text() {
      return read(this, decodeUtf8, asDecoded);
    },
    json() {
      return read(this, parseBytes, parseText);
    },
    formData() {
      return read(this, (bytes) => toForm(bytes, mediaTypeOf(own(this).headerList)));
    },
    bytes() {
      return read(this, (bytes) => bytes);
    },
    textStream() {
      const body = own(this).body ?? new Body("");
      if (body.isUnusable) throw unusable();
      return require("internal/web_streams/text").decodeStream(body.stream);
    },
  }));
}

module.exports = { Body, defineBodyMembers, readAllBytes, readOwnBytes: (body) => consume(body, (bytes) => bytes), toBody };
