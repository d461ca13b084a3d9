// Connections that are dropped, reused, limited or misused. Each case has servers of its own.

const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const net = require("node:net");
const { Writable, duplexPair, pipeline } = require("node:stream");
const { listen, runCases, text, turn } = require("./support/cases");

const greet = (request, response) => response.end("hi");
const GET = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";
const LAST_GET = "GET / HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n";

const serve = (handler, options = {}) => listen(http.createServer(options, handler));
const respond = async (options) => (await once(http.get(options), "response"))[0];
const get = async (options) => text(await respond(options));

function exchange(address, request) {
  const socket = net.connect(address);
  socket.write(request);
  return text(socket);
}

const cases = {
  async "a destroyed response gives up its socket"() {
    const options = { ...(await serve(greet)), agent: new http.Agent({ keepAlive: true, maxSockets: 1 }) };
    const response = await respond(options);
    while (!response.complete) await turn();
    response.destroy();
    assert.equal(await get(options), "hi");
  },

  async "a server answers after giving up on a body"() {
    const failing = () => new Writable({ write: (chunk, encoding, done) => done(new Error("full")) });
    const readers = [(request) => request.some(() => true), (request) => new Promise((resolve) => pipeline(request, failing(), resolve))];
    for (const read of readers) {
      const address = await serve((request, response) => read(request).then(() => response.writeHead(413, { Connection: "close" }).end()));
      assert.match(await exchange(address, "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\nabc"), /^HTTP\/1.1 413/);
    }
  },

  async "end sends what cork has held"() {
    assert.equal(await get(await serve((request, response) => (response.cork(), response.write("a"), response.end("b")))), "ab");
  },

  async "requests sent ahead are not read without limit"() {
    const { promise, resolve } = Promise.withResolvers();
    let count = 0;
    const address = await serve((request, response) => {
      if (++count === 100) resolve(request.socket.bytesRead);
      setImmediate(greet, request, response);
    });
    const socket = net.connect(address).resume();
    socket.write(GET.repeat(200_000));
    const bytesRead = await promise;
    // Node parses ahead, and is limited only by its output.
    if (process.versions.glowplug) assert.ok(bytesRead < 1e6, `${bytesRead}`);
    socket.destroy();
  },

  async "a store stays with its request"() {
    const storage = new AsyncLocalStorage();
    const seen = [];
    const address = await serve((request, response) => (seen.push(storage.getStore()), storage.run("server", greet, request, response)));
    await exchange(address, GET + LAST_GET);
    const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
    const storeIn = (id) => new Promise((resolve) => storage.run(id, () => http.get({ ...address, agent }, (response) => (response.resume(), resolve(storage.getStore())))));
    assert.deepEqual(await Promise.all([1, 2, 3].map(storeIn)), [1, 2, 3]);
    assert.deepEqual(seen, Array(5).fill(undefined));
  },

  async "an agent keeps its limits and calls createSocket"() {
    let opened = 0;
    class Counting extends http.Agent {
      createSocket(...args) {
        opened++;
        return super.createSocket(...args);
      }
    }
    const options = { ...(await serve(greet)), agent: new Counting({ keepAlive: true, maxTotalSockets: 1 }) };
    assert.deepEqual(await Promise.all([options, options, options].map(get)), ["hi", "hi", "hi"]);
    assert.equal(opened, 1);
  },

  async "a socket that the server is about to close is not kept"() {
    const agent = new http.Agent({ keepAlive: true });
    await get({ ...(await serve(greet, { keepAliveTimeout: 1000 })), agent });
    await turn();
    assert.deepEqual(Object.keys(agent.freeSockets), []);
  },

  async "options about headers and bodies count"() {
    const options = { joinDuplicateHeaders: true, uniqueHeaders: ["X"], rejectNonStandardBodyWrites: true, shouldUpgradeCallback: () => false };
    const server = http.createServer(options, (request, response) => {
      response.setHeader("X", [request.headers.from, "c"]).writeHead(204, { Connection: "close" });
      assert.throws(() => response.write("a"), { code: "ERR_HTTP_BODY_NOT_ALLOWED" });
      response.end();
    });
    server.on("upgrade", assert.fail);
    const request = "GET / HTTP/1.1\r\nHost: a\r\nFrom: a\r\nFrom: b\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n";
    assert.match(await exchange(await listen(server), request), /\r\nX: a, b; c\r\n/);
    const strict = await serve((request, response) => {
      response.setHeader("Content-Length", 2).strictContentLength = true;
      response.write("a");
      assert.throws(() => response.write("bc"), { code: "ERR_HTTP_CONTENT_LENGTH_MISMATCH" });
      response.end("b");
    });
    assert.equal(await get(strict), "ab");
  },

  async "a bare line feed is refused"() {
    assert.match(await exchange(await serve(greet), "GET / HTTP/1.1\r\nHost: a\nX: b\r\n\r\n"), /^HTTP\/1.1 400/);
  },

  async "any duplex serves as a socket"() {
    const [near, far] = duplexPair();
    http.createServer(greet).emit("connection", far);
    assert.equal(await get({ createConnection: () => near }), "hi");
  },

  async "a socket connects again"() {
    const address = await listen(net.createServer((peer) => peer.pipe(peer)));
    let heard = "";
    const socket = new net.Socket().on("data", (bytes) => (heard += bytes));
    for (const word of ["a", "b"]) await once(socket.connect(address).end(word), "close");
    assert.equal(heard, "ab");
  },

  async "reading goes on after a listener throws"() {
    const caught = once(process, "uncaughtException");
    const socket = net.connect(await listen(net.createServer((peer) => peer.end("x"))));
    await once(socket.on("data", () => assert.fail("thrown")), "close");
    assert.equal((await caught)[0].message, "thrown");
  },

  async "a server closes though its socket has lost its listeners"() {
    const server = net.createServer((peer) => (peer.removeAllListeners().destroy(), server.close()));
    net.connect(await listen(server)).resume();
    await once(server, "close");
    assert.equal(server.listening, false);
  },

  async "a Unix socket can be shared"() {
    const server = net.createServer().listen({ path: "shared.sock", readableAll: true, writableAll: true });
    await once(server, "listening");
    assert.equal(fs.statSync("shared.sock").mode & 0o666, 0o666);
    server.close();
    assert.equal(fs.existsSync("shared.sock"), false);
  },
};

runCases(cases);
