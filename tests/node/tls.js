// TLS connections: their choices, their transports, and their ends.

const assert = require("node:assert/strict");
const crypto = require("node:crypto");
const { once } = require("node:events");
const net = require("node:net");
const { duplexPair } = require("node:stream");
const tls = require("node:tls");
const { listen, runCases, text } = require("./support/cases");
const { certify } = require("./support/certificates");

const root = certify("Root", { isAuthority: true });
const identity = (name) => (({ key, cert }) => ({ key, cert }))(certify(name, { issuer: root, hosts: [name] }));
const localhost = identity("localhost");
const trusting = { ca: root.cert, servername: "localhost" };
const echo = (socket) => socket.pipe(socket);

/** More than a socket's buffers hold, so that both sides have to wait. */
const large = crypto.randomBytes(6 << 20);
async function assertEchoes(socket, data = large) {
  assert(Buffer.concat(await socket.end(data).toArray()).equals(data));
}

runCases({
  async "both versions carry data both ways"() {
    const address = await listen(tls.createServer({ ...localhost, allowHalfOpen: true }, echo));
    for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
      const socket = tls.connect({ ...address, ...trusting, maxVersion });
      await once(socket, "secureConnect");
      assert.equal(socket.getProtocol(), maxVersion);
      assert.equal(socket.getPeerCertificate(true).issuerCertificate.subject.CN, "Root");
      await assertEchoes(socket);
    }
  },

  async "a server chooses by name and by protocol"() {
    const server = tls.createServer({ ...localhost, ALPNProtocols: ["h2", "http/1.1"] }, (socket) => socket.end(`${socket.servername} ${socket.alpnProtocol}`));
    server.addContext("*.test", identity("a.test"));
    const address = { ...(await listen(server)), ...trusting };
    assert.equal(await text(tls.connect({ ...address, servername: "a.test", ALPNProtocols: ["http/1.1", "h2"] })), "a.test h2");
    assert.equal(await text(tls.connect(address)), "localhost false");
    await assert.rejects(text(tls.connect({ ...address, ALPNProtocols: ["other"] })), { code: "ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL" });
    const SNICallback = (name, callback) => setImmediate(callback, null, tls.createSecureContext(identity(name)));
    const late = await listen(tls.createServer({ SNICallback }, (socket) => socket.end("chosen")));
    assert.equal(await text(tls.connect({ ...late, ...trusting, servername: "b.test" })), "chosen");
  },

  async "a server can require a client's certificate"() {
    const admitted = [];
    const server = tls.createServer({ ...localhost, ca: root.cert, requestCert: true }, (socket) => socket.end(`${admitted.push(socket.getPeerCertificate().subject.CN)}`));
    const address = { ...(await listen(server)), ...trusting };
    assert.equal(await text(tls.connect({ ...address, ...identity("client") })), "1");
    await assert.rejects(text(tls.connect(address)), { code: "ERR_SSL_TLSV13_ALERT_CERTIFICATE_REQUIRED" });
    const { key, cert } = certify("stranger");
    assert.equal(await text(tls.connect({ ...address, key, cert })).catch(() => ""), "");
    assert.deepEqual(admitted, ["client"]);
  },

  async "a session resumes, again and again, only with its server"() {
    const serve = () => listen(tls.createServer(localhost, (socket) => socket.end(`${socket.isSessionReused()}`)));
    const [address, other] = [await serve(), await serve()];
    for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
      const first = tls.connect({ ...address, ...trusting, maxVersion });
      const [[session], reply] = await Promise.all([once(first, "session"), text(first)]);
      const resume = (where) => text(tls.connect({ ...where, ...trusting, maxVersion, session }));
      assert.deepEqual([reply, await resume(address), await resume(address), await resume(other)], ["false", "true", "true", "false"]);
    }
  },

  async "a plain connection is upgraded"() {
    const address = await listen(net.createServer({ allowHalfOpen: true }, (plain) => plain.once("data", () => {
      plain.write("go ahead");
      echo(new tls.TLSSocket(plain, { isServer: true, ...localhost }));
    })));
    const plain = net.connect(address);
    plain.write("STARTTLS");
    await once(plain, "data");
    await Promise.all([assertEchoes(tls.connect({ socket: plain, ...trusting })), once(plain, "close")]);
  },

  async "any stream can carry it, even another TLS socket"() {
    const [near, far] = duplexPair();
    const inner = tls.createServer(localhost, echo);
    const outer = tls.createServer(localhost, (socket) => inner.emit("connection", socket));
    outer.emit("connection", far);
    const tunnel = tls.connect({ socket: near, ...trusting });
    const socket = tls.connect({ socket: tunnel, ...trusting });
    socket.write("through both");
    assert.equal(`${await once(socket, "data")}`, "through both");
    socket.destroy();
  },

  async "a peer that stalls, hangs up or speaks no TLS gets an error"() {
    const server = tls.createServer({ ...localhost, handshakeTimeout: 20 });
    const silent = net.connect(await listen(server));
    assert.equal((await once(server, "tlsClientError"))[0].code, "ERR_TLS_HANDSHAKE_TIMEOUT");
    silent.destroy();
    const against = async (serve, options) => once(tls.connect({ ...(await listen(net.createServer((socket) => serve(socket.resume())))), ...options }), "secureConnect");
    await assert.rejects(against((socket) => socket.end()), { code: "ECONNRESET" });
    await assert.rejects(against((socket) => socket.end("HTTP/1.1 400 Bad Request\r\n\r\n")), { code: "ERR_SSL_WRONG_VERSION_NUMBER" });
    if (process.versions.glowplug) await assert.rejects(against(() => {}, { handshakeTimeout: 20 }), { code: "ERR_TLS_HANDSHAKE_TIMEOUT" });
  },

  async "a record that was changed on the way is not delivered"() {
    const address = await listen(tls.createServer(localhost, (socket) => socket.on("error", () => {}).on("data", () => socket.write("reply"))));
    let corrupts = false;
    const relay = await listen(net.createServer((near) => {
      const far = net.connect(address).on("data", (bytes) => near.write(corrupts ? bytes.fill(~bytes.at(-1), bytes.length - 1) : bytes));
      near.on("error", () => {}).on("close", () => far.destroy()).pipe(far);
    }));
    const socket = tls.connect({ ...relay, ...trusting }, () => socket.write("ask", () => (corrupts = true)));
    await assert.rejects(once(socket, "data"), { code: "ERR_SSL_DECRYPTION_FAILED_OR_BAD_RECORD_MAC" });
    socket.destroy();
  },

  "what is absent fails by name"() {
    if (!process.versions.glowplug) return;
    assert.throws(() => tls.createSecureContext({ maxVersion: "TLSv1.1" }), /does not have TLSv1.1/);
    assert.throws(() => tls.connect({ port: 1, pskCallback() {} }), /pre-shared keys/);
    assert.throws(() => tls.createSecureContext({ ciphers: "nonsense" }), { code: "ERR_SSL_NO_CIPHER_MATCH" });
  },
});
