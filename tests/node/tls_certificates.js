// Which certificates a TLS client accepts, and the code for each that it refuses.

const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const { once } = require("node:events");
const tls = require("node:tls");
const { listen, runCases } = require("./support/cases");
const { certify, revoke } = require("./support/certificates");

const hosts = ["localhost", "*.example.test", "127.0.0.1"];
const root = certify("Root", { isAuthority: true });
const middle = certify("Middle", { isAuthority: true, issuer: root });
const leaf = certify("leaf", { issuer: root, hosts });
const chain = (own, ...issuers) => ({ key: own.key, cert: [own, ...issuers].map(({ cert }) => cert).join("") });
const below = (issuer, options) => certify("leaf", { issuer, hosts, ...options });
const throughMiddle = (options, leafOptions) => {
  const issuer = certify("Middle", { isAuthority: true, issuer: root, ...options });
  return chain(below(issuer, leafOptions), issuer);
};

/** Gives "ok" or the error's code. A refused server must have been sent nothing. */
async function outcome(identity, options = {}) {
  let received = "";
  const server = tls.createServer(identity, (socket) => socket.on("data", (data) => socket.end((received += data))).on("error", () => {}));
  const socket = tls.connect({ ...(await listen(server)), servername: "localhost", ca: root.cert, ...options });
  socket.write("secret");
  try {
    await once(socket, "data");
    return socket.authorized ? "ok" : `let pass: ${socket.authorizationError}`;
  } catch (error) {
    assert.equal(received, "");
    return error.code;
  } finally {
    socket.destroy();
  }
}

async function expect(rows) {
  for (const [index, [wanted, identity, options]] of rows.entries()) assert.equal(await outcome(identity, options), wanted, `row ${index}`);
}

runCases({
  "what developers use is accepted"() {
    const [own, ownAuthority] = [certify("own", { hosts }), certify("own", { hosts, isAuthority: true })];
    const [oldRoot, throughIt] = [certify("Old", { version: 1 }), below(middle)];
    const encrypted = (type) => leaf.privateKey.export({ type, format: "pem", cipher: "aes-128-cbc", passphrase: "p" });
    const asWindowsSaves = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
    return expect([
      ["ok", leaf],
      ["ok", chain(throughIt, middle)],
      ["ok", chain(throughIt, leaf, root, middle)],
      ["ok", { ...throughIt, ca: middle.cert }],
      ["ok", own, { ca: own.cert }],
      ["ok", ownAuthority, { ca: [root.cert, ownAuthority.cert] }],
      ["ok", certify("localhost", { issuer: oldRoot, version: 1 }), { ca: oldRoot.cert }],
      ["ok", throughIt, { ca: middle.cert, allowPartialTrustChain: true }],
      ["ok", { cert: leaf.cert, key: encrypted("pkcs8"), passphrase: "p" }],
      ["ok", { cert: leaf.cert, key: [{ pem: encrypted("sec1"), passphrase: "p" }] }],
      ["ok", { cert: asWindowsSaves(leaf.cert), key: asWindowsSaves(leaf.key) }, { ca: Buffer.from(asWindowsSaves(root.cert)) }],
      ["ok", below(root, { days: ["00010101000000Z", "99991231235959Z"] })],
      ["ok", below(root, { netscapeType: "server" })],
      ["ok", below(root, { keys: crypto.generateKeyPairSync("ed25519") })],
      ["ok", below(root, { keys: crypto.generateKeyPairSync("ec", { namedCurve: "P-521" }) })],
    ]);
  },

  "a chain that leads nowhere is refused"() {
    const [impostor, throughIt] = [certify("Root", { isAuthority: true }), below(middle)];
    return expect([
      ["DEPTH_ZERO_SELF_SIGNED_CERT", certify("own", { hosts })],
      ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", leaf, { ca: undefined }],
      ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", leaf, { ca: [] }],
      ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", throughIt],
      ["UNABLE_TO_GET_ISSUER_CERT_LOCALLY", chain(throughIt, middle), { ca: undefined }],
      ["UNABLE_TO_GET_ISSUER_CERT", throughIt, { ca: middle.cert }],
      ["SELF_SIGNED_CERT_IN_CHAIN", chain(leaf, root), { ca: undefined }],
      ["CERT_SIGNATURE_FAILURE", below(impostor)],
      ["let pass: UNABLE_TO_VERIFY_LEAF_SIGNATURE", leaf, { ca: undefined, rejectUnauthorized: false }],
      ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", leaf, { ca: undefined, rejectUnauthorized: undefined }],
    ]);
  },

  "each certificate of the path must be fit for its place"() {
    const shallow = certify("Shallow", { isAuthority: true, issuer: root, pathLength: 0 });
    const tooDeep = certify("Deep", { isAuthority: true, issuer: shallow });
    const oldMiddle = certify("Old", { issuer: root, version: 1 });
    return expect([
      ["CERT_HAS_EXPIRED", below(root, { days: [-2, -1] })],
      ["CERT_NOT_YET_VALID", below(root, { days: [1, 2] })],
      ["CERT_HAS_EXPIRED", throughMiddle({ days: [-2, -1] })],
      ["INVALID_PURPOSE", throughMiddle({ isAuthority: false })],
      ["INVALID_PURPOSE", chain(below(oldMiddle), oldMiddle)],
      ["INVALID_PURPOSE", below(root, { purpose: "client" })],
      ["INVALID_PURPOSE", below(root, { netscapeType: "client" })],
      ["INVALID_PURPOSE", below(root, { keyUsage: "certificates" })],
      ["INVALID_PURPOSE", throughMiddle({ keyUsage: "signatures" })],
      ["CERT_HAS_EXPIRED", below(root, { days: ["19500101000000Z", "19600101000000Z"] })],
      ["PATH_LENGTH_EXCEEDED", chain(below(tooDeep), tooDeep, shallow)],
      ["UNSPECIFIED", below(root, { unknownCritical: true })],
      ["ok", throughMiddle({ permitted: ["localhost", "example.test"] })],
      ["UNSPECIFIED", throughMiddle({ permitted: ["host", "example.test"] })],
      ["UNSPECIFIED", throughMiddle({ excluded: ["localhost"] })],
      ["CERT_REVOKED", leaf, { crl: revoke(root, leaf) }],
      ["ok", leaf, { crl: revoke(root, middle) }],
    ]);
  },

  "an authority's limits hold for a common name too"() {
    const limited = certify("Limited", { isAuthority: true, issuer: root, permitted: ["example.test"] });
    return expect([["UNSPECIFIED", chain(certify("www.other.test", { issuer: limited }), limited), { servername: "www.other.test" }]]);
  },

  "neither case nor white space gets a name past an authority's limits"() {
    const limited = certify("Limited", { isAuthority: true, issuer: root, excluded: ["CN=Other Company"] });
    const named = (subject) => chain(certify(subject, { issuer: limited, hosts }), limited);
    return expect([["UNSPECIFIED", named(" other   COMPANY ")], ["ok", named("OtherCompany")]]);
  },

  "a revocation list counts only if its issuer may sign lists"() {
    const row = (wanted, keyUsage) => {
      const issuer = certify("Root", { isAuthority: true, keyUsage });
      return [wanted, below(issuer), { ca: issuer.cert, crl: revoke(issuer) }];
    };
    return expect([row("ok", "certificates and lists"), row("UNSPECIFIED", "certificates")]);
  },

  "a host is compared in the form in which it is looked up"() {
    const codeFor = (host, pattern) => tls.checkServerIdentity(host, { subject: {}, subjectaltname: `DNS:${pattern}` })?.code;
    for (const dot of ["\u3002", "\uff0e", "\uff61", "%2e"]) assert.equal(codeFor(`a${dot}b.example.test`, "*.example.test"), "ERR_TLS_CERT_ALTNAME_INVALID");
    assert.equal(codeFor("bücher.test", "xn--bcher-kva.test"), undefined);
    assert.equal(codeFor("bücher.example.test", "*.example.test"), undefined);
  },

  "dates before 1970 are read"() {
    const { validFrom, validFromDate } = new crypto.X509Certificate(below(root, { days: ["19600229010203Z", 1] }).cert);
    assert.deepEqual([validFrom, validFromDate.toISOString()], ["Feb 29 01:02:03 1960 GMT", "1960-02-29T01:02:03.000Z"]);
    for (const end of ["29990231000000Z", "2999010100000Z", "29990101000000", "2999010100000xZ"]) {
      assert.throws(() => below(root, { days: [-1, end] }), { code: "ERR_OSSL_ASN1_WRONG_TAG" });
    }
  },

  async "a server takes the group that the client has sent a key for"() {
    const address = await listen(tls.createServer(leaf, (socket) => socket.on("error", () => {})));
    for (const [ecdhCurve, wanted] of [["auto", "X25519"], ["P-256:P-384", "prime256v1"], ["P-384:X25519", "secp384r1"]]) {
      const socket = tls.connect({ ...address, ca: root.cert, ecdhCurve });
      await once(socket, "secureConnect");
      assert.equal(socket.getEphemeralKeyInfo().name, wanted);
      socket.destroy();
    }
  },

  "the name must match"() {
    const wrong = "ERR_TLS_CERT_ALTNAME_INVALID";
    return expect([
      ["ok", leaf, { servername: undefined }],
      ["ok", leaf, { servername: "WWW.example.test" }],
      [wrong, leaf, { servername: "a.b.example.test" }],
      [wrong, leaf, { servername: "example.test" }],
      [wrong, leaf, { servername: "leaf" }],
      [wrong, certify("127.0.0.1", { issuer: root }), { servername: undefined }],
      [wrong, below(root, { hosts: ["a.test, DNS:localhost"] })],
      ["ok", leaf, { servername: "other.test", checkServerIdentity: () => undefined }],
      ["PINNED", leaf, { checkServerIdentity: () => Object.assign(new Error(), { code: "PINNED" }) }],
    ]);
  },

  "damaged keys and certificates are refused by name"() {
    const code = (options) => assert.throws(() => tls.createSecureContext(options), (error) => /^ERR_OSSL_/.test(error.code));
    code({ cert: "cert.pem" });
    code({ key: "key.pem" });
    code({ cert: leaf.cert, key: root.key });
    code({ cert: leaf.cert.replace(/\n.{64}/, "") });
    code({ key: leaf.privateKey.export({ type: "pkcs8", format: "pem", cipher: "aes-128-cbc", passphrase: "p" }), passphrase: "q" });
    const { raw } = new crypto.X509Certificate(leaf.cert);
    for (let length = 0; length < raw.length; length += 7) assert.throws(() => new crypto.X509Certificate(raw.subarray(0, length)));
  },
});
