// Exporting asymmetric keys.

const keys = binding("keys");
const { Buffer } = require("buffer");
const { isBytes, toBytes } = require("internal/crypto/arguments");
const { codedError, invalidValue } = require("internal/errors");
const { toJwk } = require("internal/webcrypto/jwk");

const incompatible = (encoding, why) => codedError(Error, "ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS", `The selected key encoding ${encoding} ${why}.`);

/** From the option `type` to the bindings' name. `keyType` is "public", "private", or `undefined` for either. */
function toSyntax(type, name, keyType) {
  if (type === "pkcs1") return keyType === "private" ? "pkcs1-private" : "pkcs1-public";
  if (type === "spki" ? keyType !== "private" : (type === "pkcs8" || type === "sec1") && keyType !== "public") return type;
  throw invalidValue(`${name}.type`, type);
}

function readProtection({ cipher, passphrase, format, type, encoding }, name) {
  if (cipher == null && passphrase === undefined) return undefined;
  if (format === "jwk" || format.startsWith("raw")) throw incompatible(format, "does not support encryption");
  if (typeof cipher !== "string") throw invalidValue(`${name}.cipher`, cipher);
  if (format === "der" && type !== "pkcs8") throw incompatible(type, "does not support encryption");
  if (typeof passphrase !== "string" && !isBytes(passphrase)) throw invalidValue(`${name}.passphrase`, passphrase);
  return [require("internal/crypto/cipher-names").requireCipher(cipher).name, toBytes(passphrase, `${name}.passphrase`, encoding)];
}

/** Checks the options of an export, which `name` names. Gives what `exportKey` takes. */
function readEncoding(options, name, algorithm, keyType) {
  const { format, type } = options;
  if (!["pem", "der", "jwk", `raw-${keyType}`].includes(format)) throw invalidValue(`${name}.format`, format);
  const syntax = format === "pem" || format === "der" ? toSyntax(type, name, keyType) : undefined;
  if (syntax !== undefined && type === "pkcs1" && algorithm !== "rsa") throw incompatible(type, "can only be used for RSA keys");
  if (syntax !== undefined && type === "sec1" && algorithm !== "ec") throw incompatible(type, "can only be used for EC keys");
  if (format === "raw-public" && ![undefined, "compressed", "uncompressed"].includes(type)) throw invalidValue(`${name}.type`, type);
  return { format, syntax, type, protection: keyType === "private" ? readProtection(options, name) : undefined };
}

/** The public half of a key on a curve. `form` is that of `ECDH.prototype.getPublicKey`. */
function toPoint(material, form = "uncompressed") {
  const { x, y } = Object.fromEntries(keys.parts(material).map(([name, bytes]) => [name, Buffer.from(bytes)]));
  if (material.algorithm !== "ec") return x;
  const parity = y.at(-1) & 1;
  return Buffer.concat(form === "compressed" ? [Buffer.of(2 + parity), x] : [Buffer.of(form === "hybrid" ? 6 + parity : 4), x, y]);
}

const toSecretNumber = (material) => Buffer.from(Object.fromEntries(keys.parts(material)).d);

function exportKey(material, { format, syntax, type, protection }) {
  if (syntax !== undefined) return format === "pem" ? keys.export(material, syntax, true, protection) : Buffer.from(keys.export(material, syntax, false, protection));
  if (format === "jwk") {
    const jwk = toJwk(material);
    if (jwk === undefined) throw codedError(Error, "ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE", "Unsupported JWK Key Type.");
    return jwk;
  }
  if (!/^ec$|25519$|448$/.test(material.algorithm)) throw incompatible(format, "can only be used for keys on curves");
  return format === "raw-public" ? toPoint(material, type) : toSecretNumber(material);
}

module.exports = { exportKey, readEncoding, toPoint, toSecretNumber, toSyntax };
