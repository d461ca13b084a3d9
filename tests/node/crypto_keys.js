// Asymmetric keys: their forms, signatures and agreement, through `node:crypto` and Web Crypto.

const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const { promisify } = require("node:util");
const { runCases } = require("./support/cases");
const { certify } = require("./support/certificates");
const { run, succeeded, write } = require("./support/command");

const { subtle } = crypto;
const hex = (text) => Buffer.from(text, "hex");
const message = Buffer.from("sample");
const rsa = crypto.generateKeyPairSync("rsa", { modulusLength: 1024 });
const PAIRS = [
  [rsa, "sha256", "pkcs1"],
  ...["P-256", "secp256k1", "P-384", "P-521"].map((namedCurve) => [crypto.generateKeyPairSync("ec", { namedCurve }), "sha256", "sec1"]),
  ...["ed25519", "ed448"].map((type) => [crypto.generateKeyPairSync(type), null, "pkcs8"]),
];

runCases({
  "two primes make a modulus of twice their bits"() {
    for (const [bits, safe] of [[2, false], [3, false], [6, true], [7, true], [8, true], [64, false]]) {
      for (let round = 0; round < 8; round++) assert.equal(crypto.generatePrimeSync(bits, { safe, bigint: true }) >> BigInt(bits - 2), 3n);
    }
  },

  "one key, in an SPKAC and with its curve spelled out"() {
    const spkac = "MIG5MGIwWTATBgcqhkjOPQIBBggqhkjOPQMBBwNCAARv6VzibBDq5O2/k7b6pcuXgmJlboXZDdwjazGNXu6Ipm6qcL+jDo7IidLv6D5gIAwCEfg68LwCmbkC"
      + "EnsokmTPFgVoZWxsbzAKBggqhkjOPQQDAgNHADBEAiA70a7sAKg5s46K/V/dvCQFUePd5K3/1pLAdw+p5iUnsQIgaGfSNPsinUXoqXjkOXVJpwjPfGugi77H"
      + "c2QrI2+Cj80=";
    const spelledOut = "MIIBSzCCAQMGByqGSM49AgEwgfcCAQEwLAYHKoZIzj0BAQIhAP////8AAAABAAAAAAAAAAAAAAAA////////////////MFsEIP////8AAAABAAAAAAAAAAAA"
      + "AAAA///////////////8BCBaxjXYqjqT57PrvVV2mIa8ZR0GsMxTsPY7zjw+J9JgSwMVAMSdNgiG5wSTamZ44ROdJreBn36QBEEEaxfR8uEsQkf4vOblY6RA"
      + "8ncDfYEt6zOg9KE5RdiYwpZP40Li/hp/m47n60p8D54WK84zV2sxXs7LtkBoN79R9QIhAP////8AAAAA//////////+85vqtpxeehPO5ysL8YyVRAgEBA0IA"
      + "BG/pXOJsEOrk7b+Ttvqly5eCYmVuhdkN3CNrMY1e7oimbqpwv6MOjsiJ0u/oPmAgDAIR+DrwvAKZuQISeyiSZM8=";
    const { exportChallenge, exportPublicKey, verifySpkac } = crypto.Certificate;
    const key = crypto.createPublicKey({ key: Buffer.from(spelledOut, "base64"), format: "der", type: "spki" });
    assert.deepEqual(crypto.createPublicKey(exportPublicKey(spkac)).export({ format: "jwk" }), key.export({ format: "jwk" }));
    const forged = btoa(atob(spkac).replace("hello", "jello"));
    assert.deepEqual([`${exportChallenge(spkac)}`, verifySpkac(spkac), verifySpkac(forged), exportPublicKey("AAAA")], ["hello", true, false, ""]);
  },

  "a key that lacks its passphrase fails as in Node"() {
    const key = crypto.generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "p" });
    assert.throws(() => crypto.createPrivateKey(key), { code: "ERR_OSSL_CRYPTO_INTERRUPTED_OR_CANCELLED" });
  },

  "the module is `crypto` on the command line, unless the code has its own"() {
    assert.equal(succeeded(run(["-p", "[typeof crypto.hash, typeof globalThis.crypto.hash].join()"])).trim(), "function,undefined");
    assert.equal(succeeded(run(["-p", "const crypto = 'own'; crypto.at(0)"])).trim(), "o");
  },

  "a key survives each form"() {
    for (const [{ publicKey, privateKey }, , ownType] of PAIRS) {
      const locked = { cipher: "aes-256-cbc", passphrase: "p" };
      for (const form of [{ format: "jwk" }, { format: "der", type: "pkcs8", ...locked }, { format: "der", type: ownType }, { format: "pem", type: ownType, ...locked }]) {
        assert(crypto.createPrivateKey({ ...form, key: privateKey.export(form) }).equals(privateKey));
      }
      assert(crypto.createPublicKey(publicKey.export({ format: "pem", type: "spki" })).equals(crypto.createPublicKey(privateKey)));
      assert(structuredClone(privateKey).equals(privateKey));
      assert.notDeepEqual(publicKey, privateKey);
    }
  },

  "a key under the wrong label is still read"() {
    const text = rsa.privateKey.export({ format: "pem", type: "pkcs1" });
    assert(crypto.createPrivateKey(text.replaceAll("RSA PRIVATE", "PRIVATE")).equals(rsa.privateKey));
  },

  "a damaged key is an error"() {
    for (const [{ privateKey }] of PAIRS) {
      const der = privateKey.export({ format: "der", type: "pkcs8" });
      for (let length = 0; length < der.length; length += 13) assert.throws(() => crypto.createPrivateKey({ key: der.subarray(0, length), format: "der", type: "pkcs8" }));
    }
    const point = PAIRS[1][0].publicKey.export({ format: "jwk" });
    assert.throws(() => crypto.createPublicKey({ format: "jwk", key: { ...point, y: point.x } }), { code: "ERR_CRYPTO_INVALID_JWK" });
    if (process.versions.glowplug) assert.throws(() => crypto.generateKeyPairSync("rsa", { modulusLength: 2 ** 31 }), /the limit is 16384 bits/);
  },

  async "a signature is of one message by one key"() {
    for (const [{ publicKey, privateKey }, hash] of PAIRS) {
      const signature = await promisify(crypto.sign)(hash, message, privateKey);
      const verdicts = [[message, signature], [message.subarray(1), signature], [message, signature.subarray(1)], [message, Buffer.alloc(signature.length)]];
      assert.deepEqual(verdicts.map(([data, given]) => crypto.verify(hash, data, publicKey, given)), [true, false, false, false]);
      if (hash === null) continue;
      const long = Buffer.alloc(100_000, 1);
      assert(crypto.verify(hash, Buffer.concat([message, long]), publicKey, crypto.createSign(hash).update(message).update(long).sign(privateKey)));
    }
    const pss = (key, saltLength) => ({ key, saltLength, padding: crypto.constants.RSA_PKCS1_PSS_PADDING });
    const signature = crypto.sign("sha256", message, pss(rsa.privateKey, 20));
    assert.deepEqual([undefined, 20, 32].map((length) => crypto.verify("sha256", message, pss(rsa.publicKey, length), signature)), [true, true, false]);
  },

  "published vectors hold"() {
    const okp = (crv, x, d) => ({ format: "jwk", key: { kty: "OKP", crv, x: hex(x).toString("base64url"), d: d && hex(d).toString("base64url") } });
    // RFC 8032, section 7.1, test 1.
    const signer = okp("Ed25519", "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a", "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60");
    assert.match(crypto.sign(null, Buffer.alloc(0), signer).toString("hex"), /^e5564300c360ac72.*8e7a100b$/);
    // RFC 7748, section 6.1.
    const privateKey = crypto.createPrivateKey(okp("X25519", "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a", "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"));
    const publicKey = crypto.createPublicKey(okp("X25519", "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f"));
    assert.deepEqual(crypto.diffieHellman({ privateKey, publicKey }), hex("4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742"));
    // RFC 3526, section 3.
    assert.match(crypto.getDiffieHellman("modp14").getPrime("hex"), /^ffffffffffffffffc90fdaa22168c234.{448}15728e5a8aacaa68ffffffffffffffff$/);
  },

  "two sides agree, and refuse a value that would fix the secret"() {
    for (const make of [() => crypto.getDiffieHellman("modp5"), ...["prime256v1", "secp256k1"].map((curve) => () => crypto.createECDH(curve))]) {
      const [left, right] = [make(), make()];
      const [toRight, toLeft] = [left.generateKeys(), right.generateKeys("hex", "compressed")];
      assert.deepEqual(left.computeSecret(toLeft, "hex"), right.computeSecret(toRight));
      assert.throws(() => left.computeSecret(Buffer.of(1)));
    }
  },

  "RSA encrypts in both directions"() {
    const oaep = (key, oaepLabel) => ({ key, oaepHash: "sha256", oaepLabel });
    const encrypted = crypto.publicEncrypt(oaep(rsa.publicKey, "a"), message);
    assert.deepEqual(crypto.privateDecrypt(oaep(rsa.privateKey, "a"), encrypted), message);
    assert.throws(() => crypto.privateDecrypt(oaep(rsa.privateKey, "b"), encrypted), { code: "ERR_OSSL_RSA_OAEP_DECODING_ERROR" });
    assert.deepEqual(crypto.publicDecrypt(rsa.publicKey, crypto.privateEncrypt(rsa.privateKey, message)), message);
  },

  "a certificate says whose it is"() {
    const root = certify("Root", { isAuthority: true });
    const leaf = certify("a, b", { issuer: root, hosts: ["*.example.test", "127.0.0.1"] });
    const [issuer, certificate] = [root, leaf].map(({ cert }) => structuredClone(new crypto.X509Certificate(cert)));
    assert.deepEqual([certificate.subject, certificate.subjectAltName, certificate.ca, issuer.ca], ["CN=a\\, b", "DNS:*.example.test, IP Address:127.0.0.1", false, true]);
    assert.deepEqual([certificate.checkHost("www.example.test"), certificate.checkHost("example.test"), certificate.checkIP("127.0.0.1")], ["*.example.test", undefined, "127.0.0.1"]);
    assert.deepEqual([certificate.checkIssued(issuer), certificate.verify(issuer.publicKey), certificate.verify(certificate.publicKey), certificate.checkPrivateKey(leaf.privateKey)], [true, true, false, true]);
  },

  async "Web Crypto shares keys with node:crypto, and keeps to their usages"() {
    const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
    const { publicKey, privateKey } = structuredClone(await subtle.generateKey(algorithm, false, ["sign", "verify"]));
    const signature = new Uint8Array(await subtle.sign(algorithm, privateKey, message));
    assert(crypto.verify("sha256", message, { key: crypto.KeyObject.from(publicKey), dsaEncoding: "ieee-p1363" }, signature));
    assert(await subtle.verify(algorithm, await subtle.importKey("jwk", await subtle.exportKey("jwk", publicKey), algorithm, true, ["verify"]), signature, message));
    await assert.rejects(subtle.exportKey("pkcs8", privateKey), { name: "InvalidAccessError" });
    publicKey.usages.push("sign");
    await assert.rejects(subtle.sign(algorithm, publicKey, message), { name: "InvalidAccessError" });
  },

  async "Web Crypto derives, wraps and encrypts"() {
    const password = await subtle.importKey("raw", message, "PBKDF2", false, ["deriveKey"]);
    const wrapper = await subtle.deriveKey({ name: "PBKDF2", hash: "SHA-256", salt: message, iterations: 2 }, password, { name: "AES-KW", length: 256 }, false, ["wrapKey", "unwrapKey"]);
    const bytes = crypto.randomBytes(32);
    const wrapped = await subtle.wrapKey("raw", await subtle.importKey("raw", bytes, "AES-GCM", true, ["encrypt"]), wrapper, "AES-KW");
    const key = await subtle.unwrapKey("raw", wrapped, wrapper, "AES-KW", "AES-GCM", false, ["encrypt", "decrypt"]);
    for (const [iv, data] of [[Buffer.alloc(12), message], [Buffer.alloc(16), message], [Buffer.alloc(12), Buffer.alloc(100_000)]]) {
      const [encrypted, cipher] = [await subtle.encrypt({ name: "AES-GCM", iv }, key, data), crypto.createCipheriv("aes-256-gcm", bytes, iv)];
      assert(Buffer.concat([cipher.update(data), cipher.final(), cipher.getAuthTag()]).equals(Buffer.from(encrypted)));
      await assert.rejects(subtle.decrypt({ name: "AES-GCM", iv, additionalData: message }, key, encrypted), { name: "OperationError" });
    }
  },

  "a snapshot keeps keys, and repeats nothing random"() {
    write({
      "app.js": `
        const crypto = require("crypto");
        const [{ privateKey }, server] = [crypto.generateKeyPairSync("ed25519"), require("tls").createServer()];
        const draw = () => [crypto.randomUUID(), crypto.randomInt(2 ** 47), server.getTicketKeys().toString("hex")];
        draw();
        require("v8").startupSnapshot.setDeserializeMainFunction(() => console.log(JSON.stringify([crypto.sign(null, Buffer.alloc(1), privateKey).toString("hex"), ...draw()])));`,
    });
    if (!process.versions.glowplug) return;
    succeeded(run(["--snapshot-blob", "app.blob", "--snapshot-keep=random", "--build-snapshot", "app.js"]));
    const [first, second] = [1, 2].map(() => JSON.parse(succeeded(run(["--snapshot-blob", "app.blob"]))));
    assert.deepEqual(first.map((value, index) => value === second[index]), [true, false, false, false]);
  },
});
