// The arguments and results that the parts of `node:crypto` share.

const { Buffer } = require("buffer");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/util/types");

const MAX_INT32 = 2 ** 31 - 1;

/** Each is `{ name, size, isExtendable }`. */
const HASHES = new Map(binding("crypto").hashes().map(([name, size, isExtendable]) => [name, { name, size, isExtendable }]));

/** OpenSSL has many names for each hash, among them those of the signatures that use it. */
function simplify(name) {
  const bare = name.toLowerCase().replace(/^(rsa-|ssl3-|ecdsa-with-|id-rsassa-pkcs1-v1_5-with-)|withrsa(encryption)?$|(?<=sha1)-2$/g, "");
  return bare.replace(/^dss1$/, "sha1").replace(/^sha2?-/, "sha").replace("/", "-").replace(/^(rmd|ripemd-?)(160)?$/, "ripemd160").replace(/^(shake|blake2.)-/, "$1");
}

const findHash = (name) => HASHES.get(name) ?? HASHES.get(simplify(name));

function toHash(name, role) {
  const hash = findHash(validate.string(name, role));
  if (hash === undefined) throw codedError(TypeError, "ERR_CRYPTO_INVALID_DIGEST", `Invalid digest: ${name}`);
  return hash;
}

const isBytes = (value) => ArrayBuffer.isView(value) || isAnyArrayBuffer(value);

/** A view of the same memory. */
const viewOf = (bytes) => (ArrayBuffer.isView(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength) : Buffer.from(bytes));

function toBytes(data, name, encoding) {
  if (isBytes(data)) return data;
  if (typeof data !== "string") throw invalidType(name, "of type string or an instance of ArrayBuffer, Buffer, TypedArray, or DataView", data);
  return Buffer.from(data, encoding === "buffer" ? undefined : encoding);
}

/** For `update`. It gives bytes, or a string that stands for its UTF-8, which the bindings take as it is. */
function toData(data, encoding) {
  if (typeof data !== "string") {
    if (!ArrayBuffer.isView(data)) throw invalidType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
    return data;
  }
  if (encoding === undefined || encoding === "utf8" || !Buffer.isEncoding(encoding)) return data;
  if (encoding.toLowerCase() === "hex" && data.length % 2 !== 0) throw invalidValue("encoding", encoding, `is invalid for data of length ${data.length}`);
  return Buffer.from(data, encoding);
}

const toBuffer = (arrayBuffer) => Buffer.from(arrayBuffer);

/** From a binding's result to a string, or with no encoding to a Buffer. */
const encode = (bytes, encoding) => (encoding && encoding !== "buffer" ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes));

const invalidState = (what) => codedError(Error, "ERR_CRYPTO_INVALID_STATE", what ? `Invalid state for operation ${what}` : "Invalid state");

module.exports = { HASHES, MAX_INT32, encode, findHash, invalidState, isBytes, toBuffer, toBytes, toData, toHash, viewOf };
