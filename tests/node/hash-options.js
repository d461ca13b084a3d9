const assert = require("node:assert/strict");
const { createHash, createHmac, hash } = require("node:crypto");

assert.equal(createHash("md5", { encoding: "hex" }).end("x").read(), "9dd4e461268c8034f5c8564e155c67a6");
assert.equal(createHmac("md5", "key", { highWaterMark: 7 }).readableHighWaterMark, 7);
assert.equal(createHash("sha256", { outputLength: 32 }).digest().length, 32);
for (const make of [() => createHash("sha256", { outputLength: 4 }), () => createHash("md5").copy({ outputLength: 4 })]) {
  assert.throws(make, { code: "ERR_OSSL_EVP_NOT_XOF_OR_INVALID_LENGTH" });
}
assert.throws(() => hash("sha256", "", { outputLength: 4 }), /does not support XOF/);
assert.throws(() => hash("sha256", "", "base65"), { code: "ERR_INVALID_ARG_VALUE" });
assert.deepEqual(["sha3-224", "sha512-224"].map((name) => hash(name, "").slice(0, 8)), ["6b4e0342", "6ed0dd02"]);
