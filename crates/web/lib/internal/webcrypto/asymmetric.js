// What the algorithms with pairs of keys share: making, importing and exporting them, and signing.

const keys = binding("keys");
const { checkJwk, fromJwk, toJwk } = require("internal/webcrypto/jwk");
const { checkUsages, dataError, invalidAccess, notSupported, perform } = require("internal/webcrypto/operations");

const SIGNING = { use: "sig", usages: { public: ["verify"], private: ["sign"] } };
const AGREEING = { use: "enc", usages: { public: [], private: ["deriveKey", "deriveBits"] } };
const TYPE_IN_FORMAT = { __proto__: null, spki: "public", pkcs8: "private", raw: "public", "raw-public": "public" };

/** A point is uncompressed. */
function toRaw(material) {
  const coordinates = keys.parts(material).flatMap(([, bytes]) => [...new Uint8Array(bytes)]);
  return Uint8Array.from(material.algorithm === "ec" ? [4, ...coordinates] : coordinates).buffer;
}

/**
 * @param {object} kind
 * @param {string} kind.kty Its type in a JSON Web Key.
 * @param {(parameters: object) => string} [kind.curveOf] The bindings' name for its curve, if it has one.
 * @param {(parameters: object) => object | Promise<object>} kind.generate Gives a private key's material.
 * @param {(parameters: object, material: object) => object} kind.describe Gives a key's `algorithm`, or throws if the key is of another.
 * @param {(jwk: object, parameters: object) => string[] | undefined} kind.algsOf What `alg` may be. It may refuse the key too.
 * @param {(algorithm: object) => string | undefined} [kind.algOf] What it is on export.
 */
function keyPairOperations({ kty, use, usages: allowed, generation, importing, curveOf, generate, describe, algsOf, algOf }) {
  function read(format, data, parameters, type) {
    const curve = curveOf?.(parameters);
    try {
      if (format === "jwk") return fromJwk(data, type === "private");
      return format.startsWith("raw") ? keys.fromRaw(curve, data, false) : keys.fromDer(format, data);
    } catch (error) {
      throw dataError("Invalid keyData", error);
    }
  }
  return {
    generateKey: {
      parameters: generation,
      async run(parameters, extractable, usages) {
        checkUsages(usages, [...allowed.public, ...allowed.private], `a ${parameters.name}`);
        const material = await generate(parameters);
        const [algorithm, among] = [describe(parameters, material), (list) => usages.filter((usage) => list.includes(usage))];
        const publicKey = { material: keys.publicOf(material), algorithm, extractable: true, usages: among(allowed.public) };
        return { publicKey, privateKey: { material, algorithm, extractable, usages: among(allowed.private) } };
      },
    },
    importKey: {
      parameters: importing,
      run(format, data, parameters, extractable, usages) {
        const type = format === "jwk" ? (data.d === undefined ? "public" : "private") : TYPE_IN_FORMAT[format];
        if (type === undefined || (format.startsWith("raw") && !curveOf)) throw notSupported(`Unable to import ${parameters.name} using ${format} format`);
        checkUsages(usages, allowed[type], `a ${parameters.name}`);
        if (format === "jwk") {
          checkJwk(data, { kty, use, extractable, usages });
          checkJwk(data, { kty, use, algs: algsOf(data, parameters), extractable, usages });
        }
        const material = read(format, data, parameters, type);
        return { material, algorithm: describe(parameters, material), extractable, usages };
      },
    },
    exportKey: {
      run(format, { material, algorithm }) {
        if (format === "jwk") return { ...(algOf?.(algorithm) && { alg: algOf(algorithm) }), ...toJwk(material) };
        if (TYPE_IN_FORMAT[format] === undefined || (format.startsWith("raw") && !curveOf)) return undefined;
        if (TYPE_IN_FORMAT[format] !== material.type) throw invalidAccess(`Unable to export ${algorithm.name} ${material.type} key using ${format} format`);
        return format.startsWith("raw") ? toRaw(material) : material.bytes.slice(0);
      },
    },
    getPublicKey: {
      run({ material, algorithm }, usages) {
        checkUsages(usages, allowed.public, `a ${algorithm.name}`);
        return { material: keys.publicOf(material), algorithm, extractable: true, usages };
      },
    },
  };
}

/** Whether one operation takes less time than handing it to another thread and back. */
const isQuick = ({ curve, algorithm }) => curve === "prime256v1" || algorithm.endsWith("25519");

/** `schemeOf` gives what the bindings take, from the parameters and the key's algorithm. */
function signatureOperations(parameters, schemeOf) {
  const sizeOf = (material, data) => (isQuick(material) ? data.byteLength : Infinity);
  return {
    sign: {
      parameters,
      run: (given, { material, algorithm }, data) => perform((isTask) => keys.sign(isTask, material, schemeOf(given, algorithm), data), sizeOf(material, data)),
    },
    verify: {
      parameters,
      run: (given, { material, algorithm }, signature, data) => {
        return perform((isTask) => keys.verify(isTask, material, schemeOf(given, algorithm), data, signature), sizeOf(material, data));
      },
    },
  };
}

module.exports = { AGREEING, SIGNING, isQuick, keyPairOperations, signatureOperations };
