// Between keys and JSON Web Keys (RFC 7517), for `node:crypto` too.

const { fromBase64Url, toBase64Url } = binding("crypto");
const keys = binding("keys");
const { dataError } = require("internal/webcrypto/operations");

/** From a curve's name in a JSON Web Key to its name in the bindings. */
const CURVES = {
  __proto__: null,
  EC: { __proto__: null, "P-256": "prime256v1", "P-384": "secp384r1", "P-521": "secp521r1", secp256k1: "secp256k1" },
  OKP: { __proto__: null, Ed25519: "ed25519", Ed448: "ed448", X25519: "x25519", X448: "x448" },
};
/** By the type of key: the numbers of a public key, and those that a private one adds. */
const MEMBERS = { __proto__: null, RSA: [["n", "e"], ["d", "p", "q", "dp", "dq", "qi"]], EC: [["x", "y"], ["d"]], OKP: [["x"], ["d"]] };

function decode(text, name) {
  const bytes = typeof text === "string" ? fromBase64Url(text) : undefined;
  if (bytes === undefined) throw Object.assign(new TypeError(`The JSON Web Key's member "${name}" is not base64url`), { code: "ERR_CRYPTO_INVALID_JWK" });
  return bytes;
}

const membersOf = (kty, isPrivate) => MEMBERS[kty].slice(0, isPrivate ? 2 : 1).flat();

/** Its type and its curve are known to be valid. */
function fromJwk(jwk, isPrivate) {
  if (jwk.kty === "oct") return { type: "secret", bytes: decode(jwk.k, "k") };
  return keys.fromParts(CURVES[jwk.kty]?.[jwk.crv] ?? "rsa", membersOf(jwk.kty, isPrivate).map((name) => [name, decode(jwk[name], name)]));
}

/** Gives `undefined` for a kind of key that has no such form. */
function toJwk(material) {
  if (material.type === "secret") return { kty: "oct", k: toBase64Url(material.bytes) };
  const numbers = Object.fromEntries(keys.parts(material).map(([name, bytes]) => [name, toBase64Url(bytes)]));
  if (material.algorithm === "rsa") return { kty: "RSA", ...numbers };
  const kty = material.algorithm === "ec" ? "EC" : "OKP";
  const crv = Object.keys(CURVES[kty]).find((name) => CURVES[kty][name] === (material.curve ?? material.algorithm));
  return crv && (kty === "EC" ? { kty, x: numbers.x, y: numbers.y, crv, ...numbers } : { kty, crv, ...numbers });
}

/** Web Crypto's checks that a key is what the caller takes it for. `algs` are the values that `alg` may have, if any matter. */
function checkJwk(jwk, { kty, use, algs, extractable, usages }) {
  if (jwk.kty === undefined) throw dataError("Invalid keyData");
  if (jwk.kty !== kty) throw dataError('Invalid JWK "kty" Parameter');
  if (usages.length > 0 && jwk.use !== undefined && jwk.use !== use) throw dataError('Invalid JWK "use" Parameter');
  if (new Set(jwk.key_ops).size !== (jwk.key_ops?.length ?? 0)) throw dataError("Duplicate key operation");
  if (jwk.key_ops !== undefined && usages.some((usage) => !jwk.key_ops.includes(usage))) throw dataError("Key operations and usage mismatch");
  if (jwk.ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
  if (algs !== undefined && jwk.alg !== undefined && !algs.includes(jwk.alg)) throw dataError('JWK "alg" does not match the requested algorithm');
}

module.exports = { CURVES, checkJwk, fromJwk, membersOf, toJwk };
