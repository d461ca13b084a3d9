// ECDSA, ECDH, Ed25519, Ed448, X25519 and X448.

const keys = binding("keys");
const { AGREEING, SIGNING, isQuick, keyPairOperations, signatureOperations } = require("internal/webcrypto/asymmetric");
const { HASHES } = require("internal/webcrypto/digests");
const idl = require("internal/webcrypto/idl");
const { CURVES } = require("internal/webcrypto/jwk");
const { toSlots } = require("internal/webcrypto/key");
const { dataError, invalidAccess, notSupported, operationError, perform, truncate } = require("internal/webcrypto/operations");
const { register } = require("internal/webcrypto/registry");

/** With the `alg` of an ECDSA key on each. */
const NAMED_CURVES = { __proto__: null, "P-256": "ES256", "P-384": "ES384", "P-521": "ES512" };
const curveParameters = idl.dictionary("EcKeyImportParams", { namedCurve: idl.string });

const generateOn = (curve) => perform((isTask) => keys.generateOn(isTask, curve), isQuick({ curve, algorithm: curve }) ? 0 : Infinity);

function curveOf({ namedCurve }) {
  if (!(namedCurve in NAMED_CURVES)) throw notSupported("Unrecognized namedCurve");
  return CURVES.EC[namedCurve];
}

const ellipticKeys = (purpose) => keyPairOperations({
  ...purpose,
  kty: "EC",
  generation: curveParameters,
  importing: curveParameters,
  curveOf,
  generate: (parameters) => generateOn(curveOf(parameters)),
  describe({ name, namedCurve }, material) {
    if (material.algorithm !== "ec") throw dataError("Invalid key type");
    if (material.curve !== CURVES.EC[namedCurve]) throw dataError("Named curve mismatch");
    return { name, namedCurve };
  },
  algsOf({ crv }, parameters) {
    if (crv !== parameters.namedCurve) throw dataError('JWK "crv" does not match the requested algorithm');
    return purpose === SIGNING ? [NAMED_CURVES[crv]] : undefined;
  },
});

const octetKeys = (name, purpose) => keyPairOperations({
  ...purpose,
  kty: "OKP",
  curveOf: () => CURVES.OKP[name],
  generate: () => generateOn(CURVES.OKP[name]),
  describe(_, material) {
    if (material.algorithm !== CURVES.OKP[name]) throw dataError("Invalid key type");
    return { name };
  },
  algsOf({ crv }) {
    if (crv !== name) throw dataError('JWK "crv" Parameter and algorithm name mismatch');
    return purpose === SIGNING ? [name, "EdDSA"] : undefined;
  },
  algOf: () => (purpose === SIGNING ? name : undefined),
});

const deriveBits = {
  parameters: idl.dictionary("EcdhKeyDeriveParams", { public: toSlots }),
  async run({ public: peer }, { material, algorithm }, bits) {
    if (peer.material.type !== "public") throw invalidAccess("algorithm.public must be a public key");
    if (peer.algorithm.name !== algorithm.name) throw invalidAccess("key algorithm mismatch");
    if (peer.algorithm.namedCurve !== algorithm.namedCurve) throw invalidAccess("Named curve mismatch");
    const secret = await perform((isTask) => keys.agree(isTask, material, peer.material), material.algorithm === "x25519" ? 0 : Infinity);
    if (bits > 8 * secret.byteLength) throw operationError("derived bit length is too small");
    return bits === null ? secret : truncate(secret, bits);
  },
};

register("ECDSA", {
  ...ellipticKeys(SIGNING),
  ...signatureOperations(idl.dictionary("EcdsaParams", { hash: idl.identifier }), ({ hash }) => ({ hash: HASHES[hash.name].id, isFixedWidth: true })),
});
register("ECDH", { ...ellipticKeys(AGREEING), deriveBits });
register("Ed25519", { ...octetKeys("Ed25519", SIGNING), ...signatureOperations(undefined, () => ({})) });
register("X25519", { ...octetKeys("X25519", AGREEING), deriveBits });
register("X448", { ...octetKeys("X448", AGREEING), deriveBits });
register("Ed448", {
  ...octetKeys("Ed448", SIGNING),
  ...signatureOperations(idl.dictionary("ContextParams", { "context?": idl.bytes }), ({ context }) => {
    if (context?.length > 0) throw new Error("Glowplug does not have signatures with a context");
    return {};
  }),
});
