// Web Crypto's conversions of arguments, with Node's messages for it. A converter takes a value, and words that say which it is.

const { codedError } = require("internal/coded_errors");
const { isArrayBuffer } = require("internal/util/types");

const typeError = (code, message) => codedError(TypeError, code, message);

const USAGES = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey", "encapsulateKey", "encapsulateBits", "decapsulateKey", "decapsulateBits"];
const FORMATS = ["raw", "raw-public", "raw-private", "raw-seed", "raw-secret", "spki", "pkcs8", "jwk"];

const wrongType = (what, why) => typeError("ERR_INVALID_ARG_TYPE", `${what} ${why}.`);

function string(value, what) {
  if (typeof value === "symbol") throw wrongType(what, "is a Symbol and cannot be converted to a string");
  return `${value}`;
}

/** An unsigned integer with `[EnforceRange]`. */
const unsigned = (bits) => (value, what) => {
  const number = Math.trunc(+value);
  if (!Number.isFinite(number)) throw wrongType(what, "is not a finite number");
  if (number < 0 || number >= 2 ** bits) throw typeError("ERR_OUT_OF_RANGE", `${what} is outside the expected range of 0 to ${2 ** bits - 1}.`);
  return number + 0;
};

function bufferSource(value, what) {
  if (isArrayBuffer(ArrayBuffer.isView(value) ? value.buffer : value)) return value;
  throw wrongType(what, ArrayBuffer.isView(value) ? "is a view on a SharedArrayBuffer, which is not allowed" : "is not instance of ArrayBuffer, Buffer, TypedArray, or DataView");
}

/** A detached buffer has no bytes. */
function copyOf(source) {
  if ((source.buffer ?? source).detached) return new Uint8Array();
  return (ArrayBuffer.isView(source) ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength) : new Uint8Array(source)).slice();
}

const bytes = (value, what) => copyOf(bufferSource(value, what));

function bigInteger(value, what) {
  if (!ArrayBuffer.isView(value) || value[Symbol.toStringTag] !== "Uint8Array") throw wrongType(what, "is not an Uint8Array object");
  return bytes(value, what);
}

const enumeration = (name, members) => (value, what) => {
  const text = string(value, what);
  if (!members.includes(text)) throw typeError("ERR_INVALID_ARG_VALUE", `${what} value '${text}' is not a valid enum value of type ${name}.`);
  return text;
};

const sequence = (convert) => (value, what) => {
  if (Object(value) !== value || typeof value[Symbol.iterator] !== "function") throw wrongType(what, "can not be converted to sequence");
  return Array.from(value, (item, index) => convert(item, `${what}[${index}]`));
};

/** The members are read in the order of their names. One whose name ends in `?` may be missing. */
function dictionary(name, members) {
  const rows = Object.keys(members).sort().map((key) => [key.replace("?", ""), !key.endsWith("?"), members[key]]);
  return (value, what) => {
    if (value != null && Object(value) !== value) throw wrongType(what, "can not be converted to a dictionary");
    const result = { __proto__: null };
    for (const [key, isRequired, convert] of rows) {
      const member = value?.[key];
      if (member !== undefined) result[key] = convert(member, `${what}.${key}`);
      else if (isRequired) throw typeError("ERR_MISSING_OPTION", `${what} can not be converted to '${name}' because '${key}' is required in '${name}'.`);
    }
    return result;
  };
}

const identifier = (value, what) => (Object(value) === value ? value : string(value, what));

const usageList = sequence(enumeration("KeyUsage", USAGES));

/** Each comes once, in the standard's order. */
function usages(value, what) {
  const given = usageList(value, what);
  return USAGES.filter((usage) => given.includes(usage));
}

const jsonWebKey = dictionary("JsonWebKey", {
  ...Object.fromEntries("kty use alg crv x y d n e p q dp dq qi k".split(" ").map((name) => [`${name}?`, string])),
  "key_ops?": sequence(string),
  "ext?": Boolean,
  "oth?": sequence((prime) => prime),
});

function requireArguments(count, least, method) {
  if (count >= least) return;
  throw typeError("ERR_MISSING_ARGS", `Failed to execute '${method}' on 'SubtleCrypto': ${least} argument${least === 1 ? "" : "s"} required, but only ${count} present.`);
}

module.exports = {
  bigInteger, bufferSource, bytes, copyOf, dictionary, identifier, jsonWebKey, requireArguments,
  string, usages, wrongType,
  format: enumeration("KeyFormat", FORMATS),
  octet: unsigned(8),
  unsignedLong: unsigned(32),
  unsignedShort: unsigned(16),
};
