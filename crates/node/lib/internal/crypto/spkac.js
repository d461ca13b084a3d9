// `crypto.Certificate`, which despite its name reads only SPKAC.

const { Buffer } = require("buffer");
const { MAX_INT32, toBytes, viewOf } = require("internal/crypto/arguments");
const { toKeyObject } = require("internal/crypto/key-object");
const { outOfRange } = require("internal/errors");

/** Gives `[key, challenge, isGenuine]`, or `undefined` if it is damaged. */
function read(spkac, encoding) {
  const bytes = toBytes(spkac, "spkac", encoding);
  if (bytes.byteLength > MAX_INT32) throw outOfRange("spkac.byteLength", `<= ${MAX_INT32}`, bytes.byteLength);
  return binding("certificates").readSpkac(Buffer.from(viewOf(bytes).toString("latin1"), "base64"));
}

/** As in Node, what is damaged gives an empty string. */
const METHODS = {
  exportChallenge(spkac, encoding) {
    const [, challenge] = read(spkac, encoding) ?? [];
    return challenge === undefined ? "" : Buffer.from(challenge);
  },

  exportPublicKey(spkac, encoding) {
    const [key] = read(spkac, encoding) ?? [];
    return key === undefined ? "" : Buffer.from(toKeyObject(key).export({ type: "spki", format: "pem" }));
  },

  verifySpkac: (spkac, encoding) => read(spkac, encoding)?.[2] ?? false,
};

function Certificate() {
  if (!(this instanceof Certificate)) return new Certificate();
}
Object.assign(Certificate, METHODS);
Object.assign(Certificate.prototype, METHODS);

module.exports = { Certificate };
