// `CryptoKey`.

const { defineCloning } = require("internal/clone/clone");
const { wrongType } = require("internal/webcrypto/idl");
const { INSPECT, PERMIT, checkPermit, exposeAsInterface, refuseThis, showAs } = require("internal/webidl");

/**
 * @typedef {object} Material A key as the bindings know it, and as `node:crypto` holds it too. It never changes.
 * @property {"secret" | "public" | "private"} type
 * @property {ArrayBuffer} bytes The secret itself, `SubjectPublicKeyInfo`, or PKCS #8.
 * @property {string} [algorithm] These three are for an asymmetric key.
 * @property {string} [curve]
 * @property {number} [bits]
 *
 * @typedef {{ material: Material, algorithm: object, extractable: boolean, usages: string[] }} Slots
 */

let slotsOf;

function copyAlgorithm(algorithm) {
  const { hash, publicExponent } = algorithm;
  return { ...algorithm, ...(hash && { hash: { ...hash } }), ...(publicExponent && { publicExponent: publicExponent.slice() }) };
}

class CryptoKey {
  /** @type {Slots} */
  #slots;
  /** A program gets copies, so that changing them changes nothing. */
  #shownAlgorithm;
  #shownUsages;

  constructor(...[permit, slots]) {
    checkPermit(permit);
    this.#slots = slots;
  }

  static {
    /** Gives `undefined` for anything but a key. */
    slotsOf = (value) => (Object(value) === value && #slots in value ? value.#slots : undefined);
  }

  get type() {
    return own(this).material.type;
  }

  get extractable() {
    return own(this).extractable;
  }

  get algorithm() {
    const { algorithm } = own(this);
    return (this.#shownAlgorithm ??= copyAlgorithm(algorithm));
  }

  get usages() {
    const { usages } = own(this);
    return (this.#shownUsages ??= [...usages]);
  }

  [INSPECT](depth, options, inspect) {
    const { material: { type }, extractable, algorithm, usages } = own(this);
    return showAs(this, { type, extractable, algorithm: copyAlgorithm(algorithm), usages: [...usages] }, depth, options, inspect);
  }
}
exposeAsInterface(CryptoKey);

const own = (key) => slotsOf(key) ?? refuseThis("CryptoKey");

/** A converter, which gives the key's slots. */
function toSlots(value, what) {
  if (slotsOf(value) === undefined) throw wrongType(what, "is not of type CryptoKey");
  return slotsOf(value);
}

/** @param {Slots} slots */
const makeKey = (slots) => new CryptoKey(PERMIT, slots);

defineCloning(CryptoKey, { file: "internal/webcrypto/key", describe: own, revive: makeKey });

module.exports = { CryptoKey, makeKey, slotsOf, toSlots };
