// The hashes.

const native = binding("crypto");
const idl = require("internal/webcrypto/idl");
const { notSupported, perform, truncate } = require("internal/webcrypto/operations");
const { register } = require("internal/webcrypto/registry");

/** By name: the bindings' name, the bits of a block, and what ends the `alg` of a JSON Web Key. */
const HASHES = {
  __proto__: null,
  "SHA-1": { id: "sha1", blockBits: 512, suffix: "1" },
  "SHA-256": { id: "sha256", blockBits: 512, suffix: "256" },
  "SHA-384": { id: "sha384", blockBits: 1024, suffix: "384" },
  "SHA-512": { id: "sha512", blockBits: 1024, suffix: "512" },
  "SHA3-256": { id: "sha3-256" },
  "SHA3-384": { id: "sha3-384" },
  "SHA3-512": { id: "sha3-512" },
};

/** With a key, it is an HMAC. */
const digestOf = (id, key, data, length = 0) => perform((isTask) => native.digestSlowly(isTask, id, key, data, length), data.byteLength + length);

// `hash` is no operation of the standard's. It marks those that other algorithms may be built on.
for (const [name, { id }] of Object.entries(HASHES)) register(name, { hash: {}, digest: { run: (_, data) => digestOf(id, undefined, data) } });

for (const strength of [128, 256]) {
  register(`cSHAKE${strength}`, {
    digest: {
      parameters: idl.dictionary("CShakeParams", { outputLength: idl.unsignedLong, "functionName?": idl.bytes, "customization?": idl.bytes }),
      vet({ functionName, customization }) {
        if (functionName?.length > 0 || customization?.length > 0) throw notSupported("Glowplug does not have cSHAKE with a functionName or a customization");
      },
      run: async ({ outputLength }, data) => truncate(await digestOf(`shake${strength}`, undefined, data, Math.ceil(outputLength / 8)), outputLength),
    },
  });
}

module.exports = { HASHES, digestOf };
