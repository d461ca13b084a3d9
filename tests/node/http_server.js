// A server loses no request and no body, whatever the order in which the handler and the client do things.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const { PassThrough } = require("node:stream");
const { listen, runCases, text, turn } = require("./support/cases");

const serve = (handler, options = {}) => listen(http.createServer(options, handler));
const head = (line, ...fields) => [`${line} HTTP/1.1`, "Host: a", ...fields, "", ""].join("\r\n");
const UPGRADE = ["Connection: upgrade", "Upgrade: demo"];

/** Reads by events, where `text` iterates. */
function collect(stream) {
  const chunks = [];
  return new Promise((resolve) => stream.on("data", (chunk) => chunks.push(chunk)).on("end", () => resolve(chunks.join(""))));
}

function exchange(address, request) {
  const socket = net.connect(address);
  socket.write(request, "latin1");
  return text(socket);
}

runCases({
  async "a handler that answers first still gets the body"() {
    for (const read of [collect, (request) => collect(request.pipe(new PassThrough())), text]) {
      for (const isLate of [false, true]) {
        const { promise, resolve } = Promise.withResolvers();
        const socket = net.connect(await serve((request, response) => (response.end(), resolve(read(request)))));
        socket.write(head("POST /", "Content-Length: 4") + (isLate ? "" : "body"));
        await once(socket, "data");
        if (isLate) socket.write("body");
        assert.equal(await promise, "body");
        socket.destroy();
      }
    }
  },

  async "a body that nobody reads does not hold up the next request"() {
    const socket = net.connect(await serve((request, response) => turn().then(turn).then(() => response.end(request.url))));
    socket.write(`${head("POST /first", "Content-Length: 300005")}start`);
    await once(socket, "readable");
    socket.write("x".repeat(300_000) + head("GET /second", "Connection: close"));
    assert.match(await text(socket), /\/first.*\/second$/s);
  },

  async "requests that come before the client's end all arrive"() {
    const urls = [];
    const socket = net.connect(await serve((request) => urls.push(request.url)));
    await once(socket.end(head("DELETE /1") + head("DELETE /2") + head("DELETE /3")).resume(), "close");
    assert.deepEqual(urls, ["/1", "/2", "/3"]);
  },

  async "responses leave in the order of their requests"() {
    const waiting = [];
    const address = await serve((request, response) => waiting.unshift(response) === 3 && waiting.forEach((each) => each.end(`<${each.req.url}>`)));
    const answer = await exchange(address, head("GET /1") + head("GET /2") + head("GET /3", "Connection: close"));
    assert.deepEqual(answer.match(/<.*?>/g), ["</1>", "</2>", "</3>"]);
  },

  async "an upgrade's body is the request's, and the rest is the new protocol's"() {
    for (const [early, late] of [["bodyrest", ""], ["bo", "dyrest"]]) {
      const server = http.createServer();
      const socket = net.connect(await listen(server)).resume();
      socket.write(head("POST /", ...UPGRADE, "Content-Length: 4") + early);
      const [stream, ...parts] = await new Promise((resolve) => server.on("upgrade", (request, upgraded, first) => {
        resolve(Promise.all([upgraded, collect(request), first.length > 0 ? first : once(upgraded, "data")]));
        socket.write(late);
      }));
      assert.deepEqual(parts.map(String), ["body", "rest"]);
      stream.destroy();
    }
  },

  async "a client that goes aborts the request's signal"() {
    const server = http.createServer();
    const socket = net.connect(await listen(server));
    socket.write(head("GET /"));
    const [{ signal }] = await once(server, "request");
    assert.equal(signal.aborted, false);
    socket.destroy();
    await once(signal, "abort");
  },

  async "what is wrong with a request has a code"() {
    const server = http.createServer(() => {});
    const address = await listen(server);
    for (const [code, bytes] of [
      ["HPE_INVALID_METHOD", "\x16\x03\x01"],
      ["HPE_INVALID_VERSION", "GET / HTTP/1.7\r\n\r\n"],
      ["HPE_INVALID_HEADER_TOKEN", head("GET /", "A B: c")],
      ["HPE_UNEXPECTED_CONTENT_LENGTH", head("GET /", "Content-Length: 1", "Content-Length: 1")],
      ["HPE_INVALID_CHUNK_SIZE", `${head("POST /", "Transfer-Encoding: chunked")}z\r\n`],
      ["HPE_INVALID_EOF_STATE", "GET / HTTP/1.1\r\nHo"],
    ]) {
      net.connect(address).on("error", () => {}).resume().end(bytes, "latin1");
      const [error, socket] = await once(server, "clientError");
      socket.destroy();
      assert.equal(error.code, code);
    }
  },

  async "empty lines do not put off the timeout"() {
    if (!process.versions.glowplug) return;
    const server = http.createServer({ connectionsCheckingInterval: 10, keepAliveTimeout: 0 }, (request, response) => response.end());
    const socket = net.connect(await listen(server));
    socket.write(head("GET /"));
    await once(socket, "data");
    server.headersTimeout = 10;
    socket.write("\r\n");
    const [error, peer] = await once(server, "clientError");
    peer.destroy();
    assert.equal(error.code, "ERR_HTTP_REQUEST_TIMEOUT");
  },

  async "only a lenient server takes a control character"() {
    const request = head("GET /", "X: a\x01b", "Connection: close");
    const echo = ({ headers }, response) => response.end(JSON.stringify(headers.x));
    assert.match(await exchange(await serve(echo), request), /^HTTP\/1.1 400/);
    for (const options of [{ insecureHTTPParser: true }, { httpValidation: "relaxed" }]) assert.match(await exchange(await serve(echo, options), request), /"a\\u0001b"$/);
  },

  async "requests past a connection's limit are dropped"() {
    const server = Object.assign(http.createServer((request, response) => response.end()), { maxRequestsPerSocket: 1 });
    const dropped = once(server, "dropRequest");
    const answer = await exchange(await listen(server), head("GET /1") + head("GET /2", "Connection: close"));
    assert.deepEqual([answer.match(/(?<=HTTP\/1.1 )\d+/g), (await dropped)[0].url], [["200", "503"], "/2"]);
  },

  async "interim responses come first, and Latin-1 headers stay so"() {
    const address = await serve((request, response) => {
      response.writeEarlyHints({ link: ["</a>; rel=preload", "</b>"] });
      assert.throws(() => response.writeEarlyHints({ link: "no link" }), { code: "ERR_INVALID_ARG_VALUE" });
      response.writeHead(200, "très bien", { Name: "é" }).end(Buffer.from("é"));
    });
    const request = http.get({ ...address, agent: false });
    const [[hints], [response]] = await Promise.all([once(request, "information"), once(request, "response")]);
    assert.deepEqual([hints.headers.link, response.statusMessage, response.headers.name, await text(response)], ["</a>; rel=preload, </b>", "très bien", "é", "é"]);
  },
});
