// HTTP/2 between this runtime's own clients and servers. `http2-limits.js` has peers that misbehave.

const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const fs = require("node:fs");
const http2 = require("node:http2");
const https = require("node:https");
const { duplexPair } = require("node:stream");
const { promisify } = require("node:util");
const { certify } = require("./support/certificates.js");
const { host, listen, runCases, text, turn } = require("./support/cases.js");

const { NGHTTP2_CANCEL, NGHTTP2_REFUSED_STREAM, PADDING_STRATEGY_ALIGNED, PADDING_STRATEGY_MAX } = http2.constants;
const POST = { ":method": "POST" };

/** Gives a client. Closing the server, which `runCases` does, closes both. */
async function connect(server, options) {
  const { port } = await listen(server);
  return http2.connect(`${options?.ca ? "https" : "http"}://${host}:${port}`, options);
}

const onStream = (listener, options) => http2.createServer(options).on("stream", listener);
const echo = (stream) => stream.pipe(stream);
const closing = (emitter) => new Promise((resolve) => emitter.once("close", resolve));

runCases({
  async "headers, information and trailers go both ways"() {
    const client = await connect(onStream(async (stream, headers) => {
      assert.deepEqual([headers.cookie, headers["x-many"], headers["x-split"]], ["a=1; b=2", "1, 2", undefined]);
      assert.deepEqual(headers[http2.sensitiveHeaders].toSorted(), ["authorization", "cookie", "cookie", "x-secret"]);
      stream.additionalHeaders({ ":status": 103, link: "</a>" });
      const [trailers] = await once(stream.resume(), "trailers");
      stream.respond({ "set-cookie": ["a", "b"], "x-long": headers["x-long"] }, { waitForTrailers: true });
      stream.on("wantTrailers", () => stream.sendTrailers({ sum: `${trailers.sum}!` })).end("body");
    }));
    // It is too long for one frame.
    const long = "\xe9".repeat(40_000);
    const headers = { ...POST, cookie: ["a=1", "b=2"], "X-Many": [1, 2], "x-split": "a\r\nb: c", authorization: "me", "x-secret": "s", "x-long": long };
    const request = client.request({ ...headers, [http2.sensitiveHeaders]: ["X-Secret"] }, { waitForTrailers: true });
    request.on("wantTrailers", () => request.sendTrailers({ sum: 7 })).end("é");
    const [[hints], [response], [trailers], body] = await Promise.all([...["headers", "response", "trailers"].map((name) => once(request, name)), text(request)]);
    assert.deepEqual([hints.link, response[":status"], response["set-cookie"], response["x-long"], body, trailers.sum], ["</a>", 200, ["a", "b"], long, "body", "7!"]);
    assert.throws(() => client.request({ connection: "close" }), { code: "ERR_HTTP2_INVALID_CONNECTION_HEADERS" });
    assert.throws(() => client.request({ ":other": 1 }), { code: "ERR_HTTP2_INVALID_PSEUDOHEADER" });
    assert.throws(() => client.request({ etag: ["a", "b"] }), { code: "ERR_HTTP2_HEADER_SINGLE_VALUE" });
  },

  async "bodies pass through small windows, padding and small tables"() {
    const body = Buffer.alloc(100_000, "0123456789abcdefg");
    for (const options of [{}, { paddingStrategy: PADDING_STRATEGY_MAX, settings: { headerTableSize: 0 } }, { paddingStrategy: PADDING_STRATEGY_ALIGNED, maxDeflateDynamicTableSize: 64 }]) {
      const client = await connect(onStream(echo, options), { ...options, settings: { initialWindowSize: 5000 } });
      const echoes = await Promise.all([1, 2, 3].map(() => client.request(POST).end(body).toArray()));
      for (const chunks of echoes) assert(Buffer.concat(chunks).equals(body));
    }
  },

  async "a stream that nobody reads holds up only its own writer"() {
    let hasWritten = false;
    const client = await connect(onStream((stream, headers) => (headers[":path"] === "/" ? stream.end("quick") : stream.end(Buffer.alloc(300_000), () => (hasWritten = true)))));
    const slow = client.request({ ":path": "/large" });
    for (let round = 0; round < 3; round++) assert.equal(await text(client.request()), "quick");
    assert.deepEqual([slow.readableLength, hasWritten], [65535, false]);
    assert.equal(Buffer.concat(await slow.toArray()).length, 300_000);
  },

  async "requests wait for the server's limit"() {
    let [open, most] = [0, 0];
    const client = await connect(onStream(async (stream) => {
      most = Math.max(most, ++open);
      await turn();
      open--;
      stream.end(`${stream.id}`);
    }, { settings: { maxConcurrentStreams: 2 } }));
    await once(client, "remoteSettings");
    const requests = Array.from({ length: 5 }, () => client.request());
    requests.splice(3, 1)[0].close(NGHTTP2_CANCEL);
    assert.deepEqual([await Promise.all(requests.map(text)), most], [["1", "3", "5", "9"], 2]);
  },

  async "pushes, pings, settings and alternatives"() {
    const client = await connect(onStream((stream) => {
      stream.session.altsvc("h3=\":443\"", stream.id);
      stream.pushStream({ ":path": "/pushed" }, (error, pushed) => pushed.end("extra"));
      stream.end(JSON.stringify(stream.session.remoteSettings.customSettings));
    }, { remoteCustomSettings: [77] }), { settings: { customSettings: { 77: 1, 78: 2 } } });
    const [alternative, [pushed, promised], body] = await Promise.all([once(client, "altsvc"), once(client, "stream"), text(client.request())]);
    assert.deepEqual([alternative, promised[":path"], await text(pushed), body], [["h3=\":443\"", "", 1], "/pushed", "extra", '{"77":1}']);
    assert.equal(await new Promise((resolve) => client.ping(Buffer.from("12345678"), (error, duration, payload) => resolve(`${payload}`))), "12345678");
    assert.equal((await promisify(client.settings).call(client, { enablePush: false })).enablePush, false);
    assert.deepEqual(http2.getUnpackedSettings(http2.getPackedSettings({ maxFrameSize: 20000 })), { maxFrameSize: 20000 });
  },

  async "a reset reaches the other end, in the request's async context"() {
    const storage = new AsyncLocalStorage();
    const client = await connect(onStream((stream) => stream.on("error", () => {}).close(NGHTTP2_REFUSED_STREAM)));
    const request = storage.run("mine", () => client.request());
    const seen = await new Promise((resolve) => request.on("error", (error) => resolve([error.code, request.rstCode, storage.getStore()])));
    assert.deepEqual(seen, ["ERR_HTTP2_STREAM_ERROR", NGHTTP2_REFUSED_STREAM, "mine"]);
  },

  async "closing lets open streams finish, and a whole response outlives its connection"() {
    const server = onStream((stream) => {
      server.close();
      echo(stream);
    });
    const client = await connect(server);
    const request = client.request(POST).pause();
    await once(client, "goaway");
    await turn();
    await assert.rejects(text(client.request()), { code: "ERR_HTTP2_GOAWAY_SESSION" });
    request.end("late");
    await once(client, "close");
    assert.deepEqual([await text(request), client.socket], ["late", undefined]);
  },

  async "files"() {
    fs.writeFileSync("served", "0123456789".repeat(30_000));
    const fd = fs.openSync("served");
    const client = await connect(onStream((stream, { ":path": path }) => {
      if (path === "/fd") stream.respondWithFD(fd, {}, { offset: 3, length: 4 });
      else stream.respondWithFile(path.slice(1), {}, { onError: (error) => stream.end(error.code) });
    }));
    const requests = ["/served", "/fd", "/missing", "/."].map((path) => client.request({ ":path": path }));
    const [[headers], whole, ...rest] = await Promise.all([once(requests[0], "response"), ...requests.map(text)]);
    assert.deepEqual([headers["content-length"], whole.length, ...rest], ["300000", 300_000, "3456", "ENOENT", "ERR_HTTP2_SEND_FILE"]);
  },

  async "a session inside an extended CONNECT, inside a pair of streams"() {
    const [near, far] = duplexPair();
    const inner = http2.createServer((request, response) => response.end(request.url));
    http2.performServerHandshake(far, { settings: { enableConnectProtocol: true } }).on("stream", (stream, headers) => {
      assert.equal(headers[":protocol"], "tunnel");
      stream.respond();
      inner.emit("connection", stream);
    });
    const outer = http2.connect("http://outer", { createConnection: () => near });
    await once(outer, "remoteSettings");
    const client = http2.connect("http://inner", { createConnection: () => outer.request({ ":method": "CONNECT", ":protocol": "tunnel" }) });
    assert.equal(await text(client.request({ ":path": "/deep" })), "/deep");
    client.close(() => outer.close());
    await once(outer, "close");
  },

  async "the compatibility API, over TLS and beside HTTP/1"() {
    const { key, cert } = certify("server", { hosts: [host] });
    const server = http2.createSecureServer({ key, cert, allowHTTP1: true, origins: ["https://example.org"] }, async (request, response) => {
      const body = await text(request);
      response.setHeader("x-version", request.httpVersion);
      response.addTrailers({ done: "yes" });
      response.write(`${request.method} ${request.url} `);
      response.end(`${request.socket.remoteAddress} ${body}`);
    });
    const client = await connect(server, { ca: cert });
    const request = client.request({ ...POST, ":path": "/a", expect: "100-continue" }).on("continue", () => request.end("data"));
    const [[headers], [trailers], body] = await Promise.all([once(request, "response"), once(request, "trailers"), text(request)]);
    assert.deepEqual([headers["x-version"], trailers.done, body], ["2.0", "yes", `POST /a ${host} data`]);
    assert.deepEqual([client.alpnProtocol, client.originSet[1], await text(client.request({ ":method": "HEAD" }))], ["h2", "https://example.org", ""]);
    const [old] = await once(https.get({ host, port: server.address().port, ca: cert }), "response");
    assert.deepEqual([old.headers["x-version"], await text(old)], ["1.1", `GET / ${host} `]);
    const [error] = await once(http2.connect(`https://${host}:${server.address().port}`), "error");
    assert.equal(error.code, "DEPTH_ZERO_SELF_SIGNED_CERT");
  },

  async "an upload that is cut short does not look whole"() {
    const server = http2.createServer();
    const upload = (await connect(server)).request(POST);
    upload.write("half");
    const [request, response] = await once(server, "request");
    upload.close(NGHTTP2_CANCEL);
    await Promise.all([assert.rejects(text(request), { code: "ECONNRESET" }), closing(response)]);
    assert(request.aborted);
  },

  async "an early answer stops the upload, and is still read"() {
    const client = await connect(http2.createServer((request, response) => response.writeHead(413).end("too much")));
    const request = client.request(POST).end(Buffer.alloc(1e6));
    const [body] = await Promise.all([text(request), closing(request)]);
    assert.deepEqual([body, request.rstCode], ["too much", 0]);
  },

  async "a body that is cut short does not end"() {
    const cuts = [
      [{}, (stream) => stream.close(NGHTTP2_CANCEL)],
      [{ "content-length": 10 }, (stream) => stream.destroy()],
      [{}, (stream, socket) => socket.destroy()],
    ];
    for (const [headers, cut, part] of cuts.flatMap((row) => [[...row, "part"], [...row, ""]])) {
      const [near, far] = duplexPair();
      far.on("close", () => near.destroy());
      const request = http2.connect("http://here", { createConnection: () => near }).request().on("end", assert.fail);
      const [stream] = await once(http2.performServerHandshake(far), "stream");
      stream.respond(headers);
      stream.write(part, () => setImmediate(cut, stream, far));
      await assert.rejects(text(request), { code: "ERR_STREAM_PREMATURE_CLOSE" });
      far.destroy();
    }
  },

  async "a whole response can be read after its connection has closed"() {
    const client = await connect(onStream((stream) => stream.end("whole").session.close()));
    const request = client.request();
    await closing(client);
    assert.equal(await text(request), "whole");
  },

  async "a response that the program has closed unread goes with its connection"() {
    const [near, far] = duplexPair();
    http2.performServerHandshake(far).on("stream", (stream) => stream.end("unwanted"));
    const request = http2.connect("http://here", { createConnection: () => near }).request();
    while (!request.closed) await turn();
    request.close();
    near.destroy();
    await closing(request);
  },
});
