// `SubtleCrypto`: the steps that every algorithm shares. <https://w3c.github.io/webcrypto/>
//
// An operation gets a key as its slots, and reads its data before it first waits, so a program may reuse its buffers at once.

const { noteRandom } = require("internal/host");
const { isArrayBuffer } = require("internal/util/types");
const idl = require("internal/webcrypto/idl");
const { makeKey, toSlots } = require("internal/webcrypto/key");
const { dataError, invalidAccess, notSupported, syntaxError } = require("internal/webcrypto/operations");
const { normalize, operationOf } = require("internal/webcrypto/registry");
const { checkPermit, exposeAsInterface, refuseThis, unwrapped } = require("internal/webidl");
for (const file of ["curves", "derivation", "digests", "rsa", "symmetric"]) require(`internal/webcrypto/${file}`);

const ORDINALS = ["1st", "2nd", "3rd", "4th", "5th", "6th", "7th"].map((ordinal) => `${ordinal} argument`);
const { bufferSource, identifier } = idl;
const optionalLength = (value, what) => (value == null ? null : idl.unsignedLong(value, what));
const keyData = (value, what) => (isArrayBuffer(value) || ArrayBuffer.isView(value) ? bufferSource(value, what) : idl.jsonWebKey(value, what));

function run(operation, parameters, ...args) {
  const { vet, run: perform } = operationOf(parameters.name, operation);
  vet?.(parameters);
  return perform(parameters, ...args);
}

function requireUsage(key, { name }, usage) {
  if (key.algorithm.name !== name) throw invalidAccess("Key algorithm mismatch");
  if (!key.usages.includes(usage)) throw invalidAccess(usage.startsWith("derive") ? `baseKey does not have ${usage} usage` : `Unable to use this key to ${usage}`);
}

function useKey(operation, algorithm, key, ...inputs) {
  const parameters = normalize(algorithm, operation);
  requireUsage(key, parameters, operation);
  // The signature is needed after the data has been hashed.
  return run(operation, parameters, key, ...(inputs.length === 2 ? inputs.with(0, idl.copyOf(inputs[0])) : inputs));
}

function toUsableKey(slots, action) {
  const { material: { type }, usages } = slots;
  if (type !== "public" && usages.length === 0) throw syntaxError(`Usages cannot be empty when ${action} a ${action === "creating" ? "" : `${type} `}key.`);
  return makeKey(slots);
}

/** `data` is a converted JSON Web Key, or bytes that are the key's to keep. */
function importNormalized(format, data, parameters, extractable, usages) {
  return toUsableKey(operationOf(parameters.name, "importKey").run(format, data, parameters, extractable, usages), "importing");
}

function exportSlots(format, key) {
  const operation = operationOf(key.algorithm.name, "exportKey");
  if (operation === undefined) throw notSupported(`${key.algorithm.name} key export is not supported`);
  if (!key.extractable) throw invalidAccess("key is not extractable");
  const exported = operation.run(format, key);
  if (exported === undefined) throw notSupported(`Unable to export ${key.algorithm.name} ${key.material.type} key using ${format} format`);
  return format === "jwk" ? { key_ops: [...key.usages], ext: true, ...exported } : exported;
}

/** An algorithm that cannot wrap may still encrypt. Gives the operation and its parameters. */
function normalizeWrapping(algorithm, operation, fallback) {
  try {
    return [operation, normalize(algorithm, operation)];
  } catch {
    return [fallback, normalize(algorithm, fallback)];
  }
}

/** As in browsers, the text is padded with spaces where the cipher takes only whole blocks. */
function serializeJwk(jwk, needsWholeBlocks) {
  const text = JSON.stringify({ __proto__: null, ...jwk, key_ops: Object.setPrototypeOf(jwk.key_ops, null) });
  return Uint8Array.from(needsWholeBlocks ? text.padEnd(Math.ceil(text.length / 8) * 8) : text, (character) => character.charCodeAt(0));
}

/** Every member that matters is ASCII. */
function parseJwk(bytes) {
  let parsed;
  try {
    parsed = JSON.parse(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  } catch (error) {
    throw dataError("Invalid wrapped JWK key", error);
  }
  return idl.jsonWebKey(parsed, "JsonWebKey");
}

/** Each method's converters, of which `optionalLength` alone may have no argument, and what it does with the results. */
const METHODS = {
  encrypt: [[identifier, toSlots, bufferSource], (algorithm, key, data) => useKey("encrypt", algorithm, key, data)],
  decrypt: [[identifier, toSlots, bufferSource], (algorithm, key, data) => useKey("decrypt", algorithm, key, data)],
  sign: [[identifier, toSlots, bufferSource], (algorithm, key, data) => useKey("sign", algorithm, key, data)],
  verify: [[identifier, toSlots, bufferSource, bufferSource], (algorithm, key, signature, data) => useKey("verify", algorithm, key, signature, data)],
  digest: [[identifier, bufferSource], (algorithm, data) => run("digest", normalize(algorithm, "digest"), data)],

  generateKey: [[identifier, Boolean, idl.usages], async (algorithm, extractable, usages) => {
    noteRandom();
    const made = await run("generateKey", normalize(algorithm, "generateKey"), extractable, usages);
    return made.material ? toUsableKey(made, "creating") : { publicKey: makeKey(made.publicKey), privateKey: toUsableKey(made.privateKey, "creating") };
  }],

  deriveKey: [[identifier, toSlots, identifier, Boolean, idl.usages], async (algorithm, key, wanted, extractable, usages) => {
    const [parameters, importing, sizing] = [normalize(algorithm, "deriveBits"), normalize(wanted, "importKey"), normalize(wanted, "getKeyLength")];
    requireUsage(key, parameters, "deriveKey");
    const secret = await run("deriveBits", parameters, key, run("getKeyLength", sizing));
    return importNormalized("raw-secret", new Uint8Array(secret), importing, extractable, usages);
  }],

  deriveBits: [[identifier, toSlots, optionalLength], (algorithm, key, bits) => useKey("deriveBits", algorithm, key, bits)],

  importKey: [[idl.format, keyData, identifier, Boolean, idl.usages], (format, data, algorithm, extractable, usages) => {
    const parameters = normalize(algorithm, "importKey");
    if (format === "jwk" && data.byteLength !== undefined) throw idl.wrongType(ORDINALS[1], "is not a JSON Web Key");
    return importNormalized(format, format === "jwk" ? data : idl.bytes(data, ORDINALS[1]), parameters, extractable, usages);
  }],

  exportKey: [[idl.format, toSlots], exportSlots],

  wrapKey: [[idl.format, toSlots, toSlots, identifier], (format, key, wrapper, algorithm) => {
    const [operation, parameters] = normalizeWrapping(algorithm, "wrapKey", "encrypt");
    requireUsage(wrapper, parameters, "wrapKey");
    const exported = exportSlots(format, key);
    return run(operation, parameters, wrapper, format === "jwk" ? serializeJwk(exported, parameters.name === "AES-KW") : exported);
  }],

  unwrapKey: [[idl.format, bufferSource, toSlots, identifier, identifier, Boolean, idl.usages], async (format, data, wrapper, algorithm, wanted, extractable, usages) => {
    const [[operation, parameters], importing] = [normalizeWrapping(algorithm, "unwrapKey", "decrypt"), normalize(wanted, "importKey")];
    requireUsage(wrapper, parameters, "unwrapKey");
    const bytes = new Uint8Array(await run(operation, parameters, wrapper, data));
    return importNormalized(format, format === "jwk" ? parseJwk(bytes) : bytes, importing, extractable, usages);
  }],

  getPublicKey: [[toSlots, idl.usages], (key, usages) => {
    const operation = operationOf(key.algorithm.name, "getPublicKey");
    if (key.material.type !== "private") throw (operation === undefined ? notSupported : invalidAccess)("key must be a private key");
    return makeKey(operation.run(key, usages));
  }],
};

class SubtleCrypto {
  constructor() {
    checkPermit(undefined);
  }
}
const subtle = Object.create(SubtleCrypto.prototype);

for (const [name, [converters, perform]] of Object.entries(METHODS)) {
  const length = converters.filter((convert) => convert !== optionalLength).length;
  const { [name]: method } = {
    [name](...args) {
      try {
        if (unwrapped(this) !== subtle) refuseThis("SubtleCrypto");
        idl.requireArguments(args.length, length, name);
        return Promise.resolve(perform(...converters.map((convert, index) => convert(args[index], ORDINALS[index]))));
      } catch (error) {
        return Promise.reject(error);
      }
    },
  };
  SubtleCrypto.prototype[name] = Object.defineProperty(method, "length", { value: length });
}
exposeAsInterface(SubtleCrypto);

/** For `node:crypto`: a `CryptoKey` of some key's material. */
function keyFromMaterial({ type, bytes }, algorithm, extractable, usages) {
  const format = { secret: "raw-secret", public: "spki", private: "pkcs8" }[type];
  const parameters = normalize(identifier(algorithm, ORDINALS[0]), "importKey");
  return importNormalized(format, idl.copyOf(bytes), parameters, Boolean(extractable), idl.usages(usages, ORDINALS[2]));
}

module.exports = { SubtleCrypto, keyFromMaterial, subtle };
