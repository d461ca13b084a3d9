// From the many forms in which `node:crypto` takes a key to its material.

const keys = binding("keys");
const { isBytes, toBytes, viewOf } = require("internal/crypto/arguments");
const { materialOf, toKeyObject } = require("internal/crypto/key-object");
const { toSyntax } = require("internal/crypto/key-output");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const { CURVES, fromJwk, membersOf } = require("internal/webcrypto/jwk");
const { slotsOf } = require("internal/webcrypto/key");

const BYTES = "ArrayBuffer, Buffer, TypedArray, DataView";

/** That of a `KeyObject` or a `CryptoKey`, or `undefined`. */
const heldMaterial = (value) => materialOf(value) ?? slotsOf(value)?.material;

function requireType(material, ...types) {
  if (types.includes(material.type)) return material;
  throw codedError(TypeError, "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${material.type}, expected ${types.join(" or ")}.`);
}

/** Gives a symmetric key's bytes. */
function secretOf(key, name, encoding = undefined) {
  if (typeof key === "string" || isBytes(key)) return toBytes(key, name, encoding);
  if (heldMaterial(key) === undefined) throw invalidType(name, `of type string or an instance of ${BYTES}, KeyObject, or CryptoKey`, key);
  return requireType(heldMaterial(key), "secret").bytes;
}

/** From any of a curve's names to the bindings'. */
const toCurve = (name) => CURVES.EC[name] ?? (name === "secp256r1" ? "prime256v1" : name);

function readJwk(jwk, isPrivate) {
  const kty = validate.oneOf(validate.object(jwk, "key.key").kty, "key.kty", ["RSA", "EC", "OKP"]);
  if (kty !== "RSA") validate.oneOf(validate.string(jwk.crv, "key.crv"), "key.crv", Object.keys(CURVES[kty]));
  for (const name of membersOf(kty, isPrivate)) validate.string(jwk[name], `key.${name}`);
  try {
    return fromJwk(jwk, isPrivate);
  } catch (cause) {
    throw codedError(TypeError, "ERR_CRYPTO_INVALID_JWK", `Invalid JWK ${kty} key`, { cause });
  }
}

function readRaw({ key, format, asymmetricKeyType, namedCurve }) {
  if (!isBytes(key)) throw invalidType("key.key", `an instance of ${BYTES}`, key);
  const type = validate.oneOf(validate.string(asymmetricKeyType, "key.asymmetricKeyType"), "key.asymmetricKeyType", ["ec", ...Object.values(CURVES.OKP)]);
  return keys.fromRaw(type === "ec" ? toCurve(validate.string(namedCurve, "key.namedCurve")) : type, key, format === "raw-private");
}

/** Node passes on OpenSSL's error for a PEM text that lacks its passphrase, and programs test for that one. */
function readPem(text, passphrase, mustBePrivate) {
  try {
    return keys.fromPem(text, passphrase, mustBePrivate);
  } catch (cause) {
    if (cause.code !== "ERR_MISSING_PASSPHRASE") throw cause;
    const error = new Error("error:07880109:common libcrypto routines::interrupted or cancelled", { cause });
    throw Object.assign(error, { code: "ERR_OSSL_CRYPTO_INTERRUPTED_OR_CANCELLED" });
  }
}

function readEncoded({ key, format = "pem", type, passphrase, encoding }, mustBePrivate) {
  if (format !== "pem" && format !== "der") throw invalidValue("options.format", format);
  const syntax = format === "der" || type !== undefined ? toSyntax(type, "options", mustBePrivate ? "private" : undefined) : undefined;
  if (passphrase != null && typeof passphrase !== "string" && !isBytes(passphrase)) throw invalidValue("options.passphrase", passphrase);
  const [bytes, secret] = [toBytes(key, "key", encoding), passphrase == null ? undefined : toBytes(passphrase, "key.passphrase", encoding)];
  return format === "pem" ? readPem(bytes, secret, mustBePrivate) : keys.fromDer(syntax, bytes, secret);
}

/** `heldTypes` are those that a `KeyObject` may have. With none, a `KeyObject` will not do. */
function readKey(given, mustBePrivate, heldTypes) {
  if (typeof given === "string" || isBytes(given)) return readPem(given, undefined, mustBePrivate);
  const held = heldMaterial(given) ?? heldMaterial(given?.key);
  if (held !== undefined && heldTypes.length > 0) return requireType(held, ...heldTypes);
  const expected = `of type string or an instance of ${heldTypes.length > 0 ? `${BYTES}, KeyObject, or CryptoKey` : BYTES.replace(/, (?=\w+$)/, ", or ")}`;
  if (typeof given !== "object" || given === null || held !== undefined) throw invalidType("key", expected, given);
  if (given.format === "jwk") return readJwk(given.key, mustBePrivate);
  if (given.format === "raw-private" || (given.format === "raw-public" && !mustBePrivate)) return readRaw(given);
  if (typeof given.key !== "string" && !isBytes(given.key)) throw invalidType("key.key", expected, given.key);
  return readEncoded(given, mustBePrivate);
}

const privateKeyOf = (given) => readKey(given, true, ["private"]);

/** A private key serves as its public one. */
const publicKeyOf = (given) => readKey(given, false, ["private", "public"]);

function createPublicKey(given) {
  const material = readKey(given, false, ["private"]);
  return toKeyObject(material.type === "public" ? material : keys.publicOf(material));
}

const createPrivateKey = (given) => toKeyObject(readKey(given, true, []));

const createSecretKey = (key, encoding) => toKeyObject({ type: "secret", bytes: new Uint8Array(viewOf(toBytes(key, "key", encoding))).buffer });

module.exports = { createPrivateKey, createPublicKey, createSecretKey, privateKeyOf, publicKeyOf, secretOf, toCurve };
