const assert = require("node:assert/strict");
const nodeCrypto = require("node:crypto");
const { Readable } = require("node:stream");
const { promisify } = require("node:util");

const { createHash, createHmac, hash, pbkdf2, pbkdf2Sync, randomBytes, randomFillSync, randomInt, timingSafeEqual } = nodeCrypto;
const STARTS = { md5: "90015098", sha1: "a9993e36", "SHA-256": "ba7816bf", sha384: "cb00753f", sha512: "ddaf35a1", "sha3-256": "3a985da7" };
for (const [name, start] of Object.entries(STARTS)) assert.equal(hash(name, "abc").slice(0, 8), start);
const partial = createHash("sha1").update("61", "hex");
assert.equal(partial.copy().update(Buffer.from("bc")).digest("base64"), hash("sha1", "abc", "base64"));
partial.digest();
assert.throws(() => partial.update("x"), { code: "ERR_CRYPTO_HASH_FINALIZED" });
assert.throws(() => createHash("none"), /not supported/);
assert.equal(createHmac("md5", "Jefe").update("what do ya want for nothing?").digest("hex"), "750c783e6ab0b503eaa86e310a5db738");
assert.equal(pbkdf2Sync("password", "salt", 2, 20, "sha1").toString("hex"), "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957");

assert.deepEqual([timingSafeEqual(Buffer.from("ab"), Buffer.from("ab")), timingSafeEqual(randomBytes(16), randomBytes(16))], [true, false]);
assert.deepEqual([...randomFillSync(new Uint32Array(4), 1, 2)].map(Boolean), [false, true, true, false]);
assert.deepEqual(new Set(Array.from({ length: 300 }, () => randomInt(-1, 2))), new Set([-1, 0, 1]));
assert.match(crypto.randomUUID(), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
assert.throws(() => crypto.getRandomValues(new Float32Array(1)), { name: "TypeMismatchError" });

(async () => {
  assert.deepEqual(await promisify(pbkdf2)("p", "s", 3, 40, "sha256"), pbkdf2Sync("p", "s", 3, 40, "sha256"));
  assert.deepEqual(await Readable.from(["a", "bc"]).pipe(createHash("md5")).setEncoding("hex").toArray(), [hash("md5", "abc")]);
  assert.deepEqual(Buffer.from(await crypto.subtle.digest("SHA-256", Buffer.from("abc"))), hash("sha256", "abc", "buffer"));
  console.log("ok");
})();
