// `Cipheriv` and `Decipheriv`.

const native = binding("ciphers");
const { Buffer } = require("buffer");
const { StringDecoder } = require("string_decoder");
const { invalidState, toBytes, toData, viewOf } = require("internal/crypto/arguments");
const ccm = require("internal/crypto/cipher-ccm");
const { requireCipher } = require("internal/crypto/cipher-names");
const { secretOf } = require("internal/crypto/key-input");
const { STREAM_OPTIONS, extendTransformLazily } = require("internal/crypto/lazy-stream");
const { codedError, invalidValue, validate } = require("internal/errors");

const STATE = Symbol("cipher");
const FULL_TAG_LENGTH = 16;
/** By mode, if it has a tag. */
const TAG_LENGTHS = { __proto__: null, ccm: [4, 6, 8, 10, 12, 14, 16], gcm: [4, 8, 12, 13, 14, 15, 16], poly1305: Array.from({ length: 16 }, (_, index) => index + 1) };

const invalidTag = (length) => codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);

function setUp(cipher, encrypts, name, givenKey, givenIv, options) {
  validate.string(name, "cipher");
  const [key, iv] = [secretOf(givenKey, "key", options?.encoding), givenIv === null ? "" : toBytes(givenIv, "iv")];
  const tagLength = options?.authTagLength ?? FULL_TAG_LENGTH;
  if (tagLength >>> 0 !== tagLength) throw invalidValue("options.authTagLength", tagLength);
  const algorithm = requireCipher(name);
  const [engine, isAuthenticated] = [algorithm.mode === "ccm" ? ccm : native, algorithm.mode in TAG_LENGTHS];
  if (engine === ccm && options?.authTagLength == null) throw codedError(TypeError, "ERR_CRYPTO_INVALID_AUTH_TAG", `authTagLength required for ${name}`);
  if (isAuthenticated && !TAG_LENGTHS[algorithm.mode].includes(tagLength)) throw invalidTag(tagLength);
  const handle = engine.start(algorithm.name, encrypts, key, iv, tagLength);
  /** `handle` is `null` once it has finished. `decoder` turns the output into text, whose characters may span two pieces. */
  cipher[STATE] = { engine, handle, encrypts, isAuthenticated, tagLength, tag: undefined, decoder: null };
  cipher[STREAM_OPTIONS] = options;
}

function Cipheriv(name, key, iv, options) {
  if (!(this instanceof Cipheriv)) return new Cipheriv(name, key, iv, options);
  setUp(this, true, name, key, iv, options);
}

function Decipheriv(name, key, iv, options) {
  if (!(this instanceof Decipheriv)) return new Decipheriv(name, key, iv, options);
  setUp(this, false, name, key, iv, options);
}

function decoderFor(state, encoding) {
  if (state.decoder?.encoding === encoding) return state.decoder;
  const decoder = new StringDecoder(encoding);
  if ((state.decoder ??= decoder).encoding !== decoder.encoding) throw invalidValue("outputEncoding", encoding, `cannot be changed from '${state.decoder.encoding}'`);
  return state.decoder;
}

const wantsText = (encoding) => Boolean(encoding) && encoding !== "buffer";

const METHODS = {
  update(data, inputEncoding, outputEncoding) {
    const [state, input] = [this[STATE], toData(data, inputEncoding)];
    if (state.handle === null) throw new Error("Trying to add data in unsupported state");
    const output = Buffer.from(state.engine.update(state.handle, input, state.tag));
    return wantsText(outputEncoding) ? decoderFor(state, outputEncoding).write(output) : output;
  },

  final(outputEncoding) {
    const state = this[STATE];
    const { handle } = state;
    if (handle === null) throw invalidState();
    state.handle = null;
    let output;
    try {
      output = Buffer.from(state.engine.finish(handle, state.tag));
    } catch (error) {
      // Programs test for OpenSSL's reason as well as its code.
      throw state.isAuthenticated ? error : Object.assign(error, { library: "Provider routines", reason: error.message.split(":").at(-1) });
    }
    if (state.isAuthenticated && state.encrypts) [state.tag, output] = [output.subarray(0, state.tagLength), Buffer.alloc(0)];
    return wantsText(outputEncoding) ? decoderFor(state, outputEncoding).end(output) : output;
  },

  setAutoPadding(isOn = true) {
    if (this[STATE].handle === null) throw invalidState("setAutoPadding");
    this[STATE].engine.setPadding(this[STATE].handle, Boolean(isOn));
    return this;
  },

  setAAD(data, options) {
    const [{ engine, handle }, bytes, length] = [this[STATE], toBytes(data, "aadbuf", options?.encoding), options?.plaintextLength];
    if (length != null && length >>> 0 !== length) throw invalidValue("options.plaintextLength", length);
    if (handle === null || !engine.associate(handle, bytes, length)) throw invalidState("setAAD");
    return this;
  },

  _transform(chunk, encoding, callback) {
    let output;
    try {
      output = this.update(chunk, encoding);
    } catch (error) {
      return callback(error);
    }
    return callback(null, output);
  },

  _flush(callback) {
    let output;
    try {
      output = this.final();
    } catch (error) {
      return callback(error);
    }
    return callback(null, output);
  },
};

extendTransformLazily(Cipheriv, {
  ...METHODS,

  getAuthTag() {
    if (this[STATE].tag === undefined) throw invalidState("getAuthTag");
    return Buffer.from(this[STATE].tag);
  },
});

extendTransformLazily(Decipheriv, {
  ...METHODS,

  /** A short tag is easier to forge, so its length must have been given as `authTagLength`. */
  setAuthTag(given, encoding) {
    const [state, tag] = [this[STATE], toBytes(given, "buffer", encoding)];
    if (!state.isAuthenticated || state.handle === null || state.tag !== undefined) throw invalidState("setAuthTag");
    if (tag.byteLength !== state.tagLength) throw invalidTag(tag.byteLength);
    state.tag = Buffer.from(viewOf(tag));
    return this;
  },
});

module.exports = {
  Cipheriv,
  Decipheriv,
  createCipheriv: (name, key, iv, options) => new Cipheriv(name, key, iv, options),
  createDecipheriv: (name, key, iv, options) => new Decipheriv(name, key, iv, options),
};
