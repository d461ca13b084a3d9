"use strict";
const { calls, text } = require("../inputs.js");
const crypto = require("node:crypto");
const zlib = require("node:zlib");
const { promisify } = require("node:util");

const [key, iv] = [Buffer.alloc(32, 1), Buffer.alloc(16, 2)];
const variants = (name, kinds, make) => Object.fromEntries(kinds.map((kind) => [`${name} ${kind}`, make(kind)]));

exports.fixed = () => {
  const options = { rsa: { modulusLength: 2048 }, ec: { namedCurve: "P-256" }, ed25519: {}, x25519: {} };
  const keys = Object.fromEntries(Object.entries(options).map(([type, settings]) => [type, crypto.generateKeyPairSync(type, settings)]));
  const [signers, digest] = [["rsa", "ec", "ed25519"], (type) => (type === "ed25519" ? null : "sha256")];
  const sign = (type) => crypto.sign(digest(type), key, keys[type].privateKey);
  const [pem, secret] = [keys.ec.privateKey.export({ type: "pkcs8", format: "pem" }), crypto.publicEncrypt(keys.rsa.publicKey, key)];
  const [curveSignature, sealed] = [sign("ec"), crypto.privateEncrypt(keys.rsa.privateKey, key)];
  return {
    "node:crypto": {
      ...calls("getCiphers getCurves getHashes randomUUID", "crypto.NAME()", { crypto }),
      ...calls("createPrivateKey createPublicKey", "crypto.NAME(pem)", { crypto, pem }),
      ...variants("sign", signers, (type) => () => sign(type)),
      ...variants("verify", signers, (type) => { const signature = sign(type); return () => crypto.verify(digest(type), key, keys[type].publicKey, signature); }),
      ...variants("generateKeyPairSync", ["ec", "ed25519", "x25519"], (type) => () => crypto.generateKeyPairSync(type, options[type])),
      ...variants("diffieHellman", ["ec", "x25519"], (type) => () => crypto.diffieHellman(keys[type])),
      createSign: () => crypto.createSign("sha256").update(key).sign(keys.ec.privateKey),
      createVerify: () => crypto.createVerify("sha256").update(key).verify(keys.ec.publicKey, curveSignature),
      checkPrimeSync: () => crypto.checkPrimeSync(2n ** 127n - 1n),
      getCipherInfo: () => crypto.getCipherInfo("aes-256-gcm"),
      privateEncrypt: () => crypto.privateEncrypt(keys.rsa.privateKey, key),
      publicDecrypt: () => crypto.publicDecrypt(keys.rsa.publicKey, sealed),
      createECDH: () => crypto.createECDH("prime256v1").generateKeys(),
      createSecretKey: () => crypto.createSecretKey(key),
      generateKeySync: () => crypto.generateKeySync("aes", { length: 256 }),
      hkdfSync: () => crypto.hkdfSync("sha256", key, iv, "", 32),
      pbkdf2Sync: () => crypto.pbkdf2Sync(key, iv, 1000, 32, "sha256"),
      scryptSync: () => crypto.scryptSync(key, iv, 32, { N: 1024 }),
      publicEncrypt: () => crypto.publicEncrypt(keys.rsa.publicKey, key),
      privateDecrypt: () => crypto.privateDecrypt(keys.rsa.privateKey, secret),
      randomInt: () => crypto.randomInt(1000),
    },
  };
};

exports.sized = (n) => {
  const [bytes, scratch, { subtle }] = [Buffer.from(text(n)), Buffer.alloc(n), globalThis.crypto];
  const encrypt = (name) => { const cipher = crypto.createCipheriv(name, key, name.endsWith("cbc") ? iv : iv.subarray(4)); return [cipher.update(bytes), cipher.final()]; };
  const [encrypted, codecs] = [Buffer.concat(encrypt("aes-256-cbc")), {}];
  for (const [pack, unpack] of [["deflate", "inflate"], ["deflateRaw", "inflateRaw"], ["gzip", "gunzip"], ["gzip", "unzip"],
    ["brotliCompress", "brotliDecompress"], ["zstdCompress", "zstdDecompress"]].filter(([name]) => name in zlib)) {
    for (const [name, input] of [[pack, bytes], [unpack, zlib[`${pack}Sync`](bytes)]]) {
      const [sync, withCallback] = [zlib[`${name}Sync`], promisify(zlib[name])];
      Object.assign(codecs, { [`${name}Sync`]: () => sync(input), [name]: () => withCallback(input) });
    }
  }
  const [hmac, aes] = [{ name: "HMAC", hash: "SHA-256" }, { name: "AES-GCM", iv: iv.subarray(4) }];
  const [signing, encrypting] = [subtle.importKey("raw", key, hmac, true, ["sign", "verify"]), subtle.importKey("raw", key, aes, false, ["encrypt", "decrypt"])];
  const sealed = encrypting.then((secret) => subtle.encrypt(aes, secret, bytes));
  return {
    "node:crypto": {
      ...variants("createHash", ["md5", "sha1", "sha256", "sha512", "sha3-256"], (name) => () => crypto.createHash(name).update(bytes).digest("hex")),
      ...variants("createCipheriv", ["aes-256-gcm", "aes-256-cbc", "chacha20-poly1305"], (name) => () => encrypt(name)),
      createDecipheriv: () => crypto.createDecipheriv("aes-256-cbc", key, iv).update(encrypted),
      createHmac: () => crypto.createHmac("sha256", key).update(bytes).digest(),
      hash: () => crypto.hash("sha256", bytes),
      randomBytes: () => crypto.randomBytes(n),
      randomFillSync: () => crypto.randomFillSync(scratch),
      timingSafeEqual: () => crypto.timingSafeEqual(bytes, scratch),
    },
    "Crypto.prototype": { getRandomValues: () => globalThis.crypto.getRandomValues(scratch), randomUUID: () => globalThis.crypto.randomUUID() },
    "SubtleCrypto.prototype": {
      digest: () => subtle.digest("SHA-256", bytes),
      importKey: () => subtle.importKey("raw", bytes, hmac, false, ["sign"]),
      sign: async () => subtle.sign(hmac, await signing, bytes),
      verify: async () => subtle.verify(hmac, await signing, key, bytes),
      exportKey: async () => subtle.exportKey("jwk", await signing),
      generateKey: () => subtle.generateKey(hmac, false, ["sign"]),
      decrypt: async () => subtle.decrypt(aes, await encrypting, await sealed),
      encrypt: async () => subtle.encrypt(aes, await encrypting, bytes),
    },
    "node:zlib": { ...codecs, crc32: () => zlib.crc32(bytes) },
  };
};
