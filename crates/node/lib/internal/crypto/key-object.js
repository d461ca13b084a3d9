// `KeyObject`. It holds a key's material, which `internal/webcrypto/key.js` describes.

const keys = binding("keys");
const { Buffer } = require("buffer");
const { defineCloning } = require("internal/clone/clone");
const { exportKey, readEncoding } = require("internal/crypto/key-output");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { toJwk } = require("internal/webcrypto/jwk");
const { slotsOf } = require("internal/webcrypto/key");

/** Gives `undefined` for anything but a `KeyObject`. */
let materialOf;

function own(key) {
  if (materialOf(key) === undefined) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type KeyObject');
  return materialOf(key);
}

class KeyObject {
  #material;

  constructor(type, material) {
    if (!["secret", "public", "private"].includes(type)) throw invalidValue("type", type);
    if (material?.type !== type) throw invalidType("handle", "of type object", material);
    this.#material = material;
  }

  static {
    materialOf = (value) => (Object(value) === value && #material in value ? value.#material : undefined);
  }

  static from(key) {
    if (slotsOf(key) === undefined) throw invalidType("key", "an instance of CryptoKey", key);
    return toKeyObject(slotsOf(key).material);
  }

  get type() {
    return own(this).type;
  }

  equals(other) {
    if (materialOf(other) === undefined) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return own(this).type === own(other).type && binding("crypto").equalInConstantTime(own(this).bytes, own(other).bytes);
  }

  toCryptoKey(algorithm, extractable, usages) {
    return require("internal/webcrypto/subtle").keyFromMaterial(own(this), algorithm, extractable, usages);
  }
}
Object.defineProperty(KeyObject.prototype, Symbol.toStringTag, { value: "KeyObject", configurable: true });

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() {
    return own(this).bytes.byteLength;
  }

  export(options = {}) {
    const format = validate.oneOf(validate.object(options, "options").format, "options.format", [undefined, "buffer", "jwk"]);
    return format === "jwk" ? toJwk(own(this)) : Buffer.from(own(this).bytes.slice(0));
  }
}

const toBigInt = (bytes) => BigInt(`0x0${Buffer.from(bytes).toString("hex")}`);

function detailsOf(material) {
  const { algorithm, bits: modulusLength, curve: namedCurve } = material;
  if (algorithm === "ec") return { namedCurve };
  const { e, q } = Object.fromEntries(keys.parts(material));
  if (algorithm === "dsa") return { modulusLength, divisorLength: toBigInt(q).toString(2).length };
  if (!algorithm.startsWith("rsa")) return {};
  const [hashAlgorithm, mgf1HashAlgorithm, saltLength] = keys.pssLimits(material) ?? [];
  return { modulusLength, publicExponent: toBigInt(e), ...(hashAlgorithm && { hashAlgorithm, mgf1HashAlgorithm, saltLength }) };
}

class AsymmetricKeyObject extends KeyObject {
  #details;

  get asymmetricKeyType() {
    return own(this).algorithm;
  }

  /** `jsonwebtoken` reads it for each token. */
  get asymmetricKeyDetails() {
    return { ...(this.#details ??= detailsOf(own(this))) };
  }

  export(options) {
    const material = own(this);
    return exportKey(material, readEncoding(validate.object(options, "options"), "options", material.algorithm, material.type));
  }
}

class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const CLASSES = { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject };
const toKeyObject = (material) => new CLASSES[material.type](material.type, material);

defineCloning(KeyObject, { file: "internal/crypto/key-object", describe: own, revive: toKeyObject });

module.exports = { KeyObject, materialOf, toBigInt, toKeyObject };
