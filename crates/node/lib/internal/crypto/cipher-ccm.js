// AES-CCM behind the functions that `cipher.js` uses for the other modes. A message is one call of `update`.

const native = binding("ciphers");
const { Buffer } = require("buffer");
const { viewOf } = require("internal/crypto/arguments");
const { codedError } = require("internal/errors");

const NO_BYTES = new Uint8Array(0);

const unauthentic = () => codedError(Error, "ERR_OSSL_BAD_DECRYPT", "Unsupported state or unable to authenticate data");
const wrongLength = () => codedError(RangeError, "ERR_CRYPTO_INVALID_MESSAGELEN", "Invalid message length");
const copyOf = (bytes) => (typeof bytes === "string" ? Buffer.from(bytes) : Buffer.from(viewOf(bytes)));

function run({ name, encrypts, key, iv, associated, tagLength }, data) {
  return Buffer.from(native.run(false, name, encrypts, key, iv, data, associated, tagLength));
}

function start(name, encrypts, key, iv, tagLength) {
  /** `outcome` is what `finish` gives, or `null` for a forgery. */
  const message = { name, encrypts, key: copyOf(key), iv: copyOf(iv), tagLength, associated: undefined, promisedLength: undefined, outcome: undefined };
  // An empty message finds what is wrong with the lengths.
  run({ ...message, encrypts: true }, NO_BYTES);
  return message;
}

function associate(message, bytes, plaintextLength) {
  if (plaintextLength == null) throw codedError(TypeError, "ERR_MISSING_ARGS", "options.plaintextLength required for CCM mode with AAD");
  if (message.associated !== undefined || message.outcome !== undefined) return false;
  Object.assign(message, { associated: copyOf(bytes), promisedLength: plaintextLength });
  return true;
}

/** A forgery gives no output, and fails in `finish`. */
function update(message, data, expectedTag) {
  const input = typeof data === "string" ? Buffer.from(data) : viewOf(data);
  if (message.outcome !== undefined) throw new Error("Trying to add data in unsupported state");
  if (input.length !== (message.promisedLength ?? input.length)) throw wrongLength();
  if (message.encrypts) {
    const output = run(message, input);
    message.outcome = output.subarray(input.length);
    return output.subarray(0, input.length);
  }
  if (expectedTag === undefined) throw new Error("Trying to add data in unsupported state: CCM needs setAuthTag before update");
  message.outcome = null;
  try {
    const output = run(message, Buffer.concat([input, expectedTag]));
    message.outcome = NO_BYTES;
    return output;
  } catch (error) {
    if (error.code !== "ERR_OSSL_BAD_DECRYPT") throw error;
    return NO_BYTES;
  }
}

function finish(message, expectedTag) {
  if (message.outcome === undefined) update(message, NO_BYTES, expectedTag);
  if (message.outcome === null) throw unauthentic();
  return message.outcome;
}

/** The mode has no padding to turn off. */
function setPadding() {}

module.exports = { associate, finish, setPadding, start, update };
