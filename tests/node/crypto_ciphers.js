// Symmetric ciphers and derived keys, against published vectors.

const assert = require("node:assert/strict");
const crypto = require("node:crypto");

const hex = (text) => Buffer.from(text, "hex");
const through = (cipher, data, size) => {
  const pieces = [];
  for (let start = 0; start < data.length; start += size) pieces.push(cipher.update(data.subarray(start, start + size)));
  return Buffer.concat([...pieces, cipher.final()]);
};

// NIST SP 800-38A, appendix F: the first block of each example for AES-128.
const [key, block] = [hex("2b7e151628aed2a6abf7158809cf4f3c"), hex("6bc1bee22e409f96e93d7e117393172a")];
for (const [mode, iv, expected] of [
  ["ecb", "", "3ad77bb40d7a3660a89ecaf32466ef97"],
  ["cbc", "000102030405060708090a0b0c0d0e0f", "7649abac8119b246cee98e9b12e9197d"],
  ["cfb", "000102030405060708090a0b0c0d0e0f", "3b3fd92eb72dad20333449f8e83cfb4a"],
  ["ofb", "000102030405060708090a0b0c0d0e0f", "3b3fd92eb72dad20333449f8e83cfb4a"],
  ["ctr", "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff", "874d6191b620e3261bef6864990db6ce"],
]) {
  assert.deepEqual(through(crypto.createCipheriv(`aes-128-${mode}`, key, hex(iv)).setAutoPadding(false), block, 5), hex(expected));
}

// McGrew and Viega, "The Galois/Counter Mode of Operation", test cases 4 and 5; and RFC 8439, section 2.8.2.
const gcm = {
  name: "aes-128-gcm",
  key: "feffe9928665731c6d6a8f9467308308",
  associated: "feedfacedeadbeeffeedfacedeadbeefabaddad2",
  plain: hex("d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a721c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"),
};
for (const { name, key, iv, associated, plain, tag } of [
  { ...gcm, iv: "cafebabefacedbaddecaf888", tag: "5bc94fbc3221a5db94fae95ae7121a47" },
  { ...gcm, iv: "cafebabefacedbad", tag: "3612d2e79e3b0785561be14aaca2fccb" },
  {
    name: "chacha20-poly1305",
    key: "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f",
    iv: "070000004041424344454647",
    associated: "50515253c0c1c2c3c4c5c6c7",
    plain: Buffer.from("Ladies and Gentlemen of the class of '99: If I could offer you only one tip for the future, sunscreen would be it."),
    tag: "1ae10b594f09e26a7e902ecbd0600691",
  },
]) {
  const start = (create) => create(name, hex(key), hex(iv)).setAAD(hex(associated).subarray(0, 3)).setAAD(hex(associated).subarray(3));
  for (const size of [1, 7, 16, 17, 200]) {
    const cipher = start(crypto.createCipheriv);
    const encrypted = through(cipher, plain, size);
    assert.deepEqual(cipher.getAuthTag(), hex(tag));
    assert.deepEqual(through(start(crypto.createDecipheriv).setAuthTag(hex(tag)), encrypted, size), plain);
    assert.throws(() => through(start(crypto.createDecipheriv).setAuthTag(hex(tag)), encrypted.subarray(1), size), /unable to authenticate/);
    if (process.versions.glowplug) assert.throws(() => through(start(crypto.createDecipheriv), encrypted, size), /unable to authenticate/);
  }
  assert.throws(() => start(crypto.createDecipheriv).setAuthTag(hex(tag).subarray(0, 4)), { code: "ERR_CRYPTO_INVALID_AUTH_TAG" });
}

// RFC 3394, section 4.1.
const wrap = crypto.createCipheriv("id-aes128-wrap", hex("000102030405060708090a0b0c0d0e0f"), Buffer.alloc(8, 0xa6));
assert.deepEqual(through(wrap, hex("00112233445566778899aabbccddeeff"), 16), hex("1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5"));

// RFC 5649, section 6.
const padded = (create) => create("id-aes192-wrap-pad", hex("5840df6e29b02af1ab493b705bf16ea1ae8338f4dcc176a8"), hex("a65959a6"));
assert.deepEqual(through(padded(crypto.createCipheriv), hex("466f7250617369"), 7), hex("afbeb0f07dfbf5419200f2ccb50bb24f"));
assert.deepEqual(through(padded(crypto.createDecipheriv), hex("afbeb0f07dfbf5419200f2ccb50bb24f"), 16), hex("466f7250617369"));

// RFC 3610, packet vector 1.
{
  const start = (create, options = { authTagLength: 8 }) => create("aes-128-ccm", hex("c0c1c2c3c4c5c6c7c8c9cacbcccdcecf"), hex("00000003020100a0a1a2a3a4a5"), options)
    .setAAD(hex("0001020304050607"), { plaintextLength: 23 });
  const [plain, encrypted, tag] = ["08090a0b0c0d0e0f101112131415161718191a1b1c1d1e", "588c979a61c663d2f066d0c2c0f989806d5f6b61dac384", "17e8d12cfdf926e0"].map(hex);
  const cipher = start(crypto.createCipheriv);
  assert.deepEqual([through(cipher, plain, 23), cipher.getAuthTag()], [encrypted, tag]);
  assert.deepEqual(through(start(crypto.createDecipheriv).setAuthTag(tag), encrypted, 23), plain);
  assert.throws(() => through(start(crypto.createDecipheriv).setAuthTag(Buffer.alloc(8)), encrypted, 23), /unable to authenticate/);
  assert.throws(() => through(start(crypto.createCipheriv), plain, 16));
  assert.throws(() => start(crypto.createCipheriv, {}), { code: "ERR_CRYPTO_INVALID_AUTH_TAG" });
}

for (const [name, keyLength, ivLength] of [["aes-256-cbc", 32, 16], ["des-ede3-cbc", 24, 8]]) {
  const start = (create) => create(name, Buffer.alloc(keyLength, 1), Buffer.alloc(ivLength));
  for (const text of ["", "é".repeat(8), "€".repeat(11)]) {
    const [cipher, decipher] = [start(crypto.createCipheriv), start(crypto.createDecipheriv)];
    const encrypted = cipher.update(text, "utf8", "base64") + cipher.final("base64");
    assert.equal(decipher.update(encrypted, "base64", "utf8") + decipher.final("utf8"), text);
  }
  assert.throws(() => through(start(crypto.createDecipheriv), Buffer.alloc(16), 16), { code: "ERR_OSSL_BAD_DECRYPT" });
  assert.throws(() => through(start(crypto.createDecipheriv), Buffer.alloc(5), 16), { code: "ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH" });
}
assert.throws(() => crypto.createCipheriv("aes-256-cbc", key, block), { name: "RangeError", code: "ERR_CRYPTO_INVALID_KEYLEN" });
assert.throws(() => crypto.createCipheriv("aes-128-cbc", key, null), { name: "TypeError", code: "ERR_CRYPTO_INVALID_IV" });

// RFC 7914, section 12; RFC 5869, test case 1; RFC 9106, section 5.3.
assert.deepEqual(crypto.scryptSync("", "", 16, { N: 16, r: 1, p: 1 }), hex("77d6576238657b203b19ca42c18a0497"));
assert.deepEqual(Buffer.from(crypto.hkdfSync("sha256", Buffer.alloc(22, 11), hex("000102030405060708090a0b0c"), hex("f0f1f2f3f4f5f6f7f8f9"), 16)), hex("3cb25f25faacd57a90434f64d0362f2a"));
const argon2 = { message: Buffer.alloc(32, 1), nonce: Buffer.alloc(16, 2), secret: Buffer.alloc(8, 3), associatedData: Buffer.alloc(12, 4), parallelism: 4, tagLength: 32, memory: 32, passes: 3 };
assert.deepEqual(crypto.argon2Sync("argon2id", argon2), hex("0d640df58d78766c08c037a34a8b53c9d01ef0452d75b65eb52520e96b01e659"));
assert.throws(() => crypto.scryptSync("", "", 16, { N: 2 ** 30 }), { code: "ERR_CRYPTO_INVALID_SCRYPT_PARAMS" });
if (process.versions.glowplug) assert.throws(() => crypto.scryptSync("", "", 16, { N: 2 ** 31, r: 1024, maxmem: 2 ** 52 }), /memory limit exceeded/);
