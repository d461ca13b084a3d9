const assert = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const { Readable } = require("node:stream");
const { pipeline } = require("node:stream/promises");

const HOST = "127.0.0.1";
const text = async (stream) => Buffer.concat(await stream.toArray()).toString();
let onAborted;

const routes = {
  "/hello": (request, response) => response.setHeader("Set-Cookie", ["a=1", "b=2"]).end("héllo"),
  "/echo": (request, response) => request.pipe(response),
  "/empty": (request, response) => response.writeHead(204).end("dropped"),
  "/trailers": (request, response) => (response.write("a"), response.addTrailers({ Sum: 1 }), response.end("b")),
  "/hang": (request, response) => (response.on("close", () => onAborted(response.writableFinished)), response.flushHeaders()),
  "/cut": (request, response) => response.write("part", () => response.destroy()),
  "/inject": (request, response) => {
    assert.throws(() => response.setHeader("Location", "/\r\nSet-Cookie: a=1"), { code: "ERR_INVALID_CHAR" });
    assert.throws(() => response.setHeader("Bad Name", "1"), { code: "ERR_INVALID_HTTP_TOKEN" });
    response.end();
  },
};
const server = http.createServer({ headersTimeout: 2000, connectionsCheckingInterval: 50 }, (request, response) => routes[request.url](request, response));
server.on("upgrade", (request, socket, head) => socket.end(`HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n${head}switched`));

const start = (path, options) => http.request({ host: HOST, port: server.address().port, path, ...options });
const respond = async (request) => (await once(request, "response"))[0];

/** All that the server sends for these bytes, without its dates. */
async function exchange(bytes) {
  const socket = net.connect(server.address().port, HOST);
  socket.write(bytes);
  return (await text(socket)).replace(/Date: .*\r\n/g, "");
}

async function clientAndServerAgree() {
  const hello = await respond(start("/hello").end());
  assert.deepEqual([hello.statusCode, hello.headers["content-length"], hello.headers["set-cookie"], await text(hello)], [200, "6", ["a=1", "b=2"], "héllo"]);
  await new Promise(setImmediate);
  const again = start("/hello", { method: "HEAD" }).end();
  assert.deepEqual([await text(await respond(again)), again.reusedSocket], ["", true]);
  assert.equal(await text(await respond(start("/empty").end())), "");
  assert.equal(await text(await respond(start("/inject").end())), "");
  const trailers = await respond(start("/trailers").end());
  assert.deepEqual([await text(trailers), trailers.trailers.sum], ["ab", "1"]);

  const upload = start("/echo", { method: "POST" });
  const [echoed] = await Promise.all([respond(upload).then(text), pipeline(Readable.from(Array(60).fill("x".repeat(50_000))), upload)]);
  assert.equal(echoed.length, 3_000_000);
  const polite = start("/echo", { method: "PUT", headers: { Expect: "100-continue" } }).on("continue", () => polite.end("now"));
  assert.equal(await text(await respond(polite)), "now");
  const [, socket, head] = await once(start("/", { headers: { Connection: "upgrade", Upgrade: "x" } }).end(), "upgrade");
  assert.equal(head + (await text(socket)), "switched");

  const agent = new http.Agent({ maxSockets: 2 });
  assert.deepEqual(await Promise.all([1, 2, 3, 4, 5].map((n) => respond(start("/echo", { agent, method: "POST" }).end(`${n}`)).then(text))), [..."12345"]);
}

async function eitherSideMayHangUp() {
  await assert.rejects(respond(start("/cut").end()).then(text), { code: "ECONNRESET" });
  const aborted = new Promise((resolve) => (onAborted = resolve));
  (await respond(start("/hang").end())).destroy();
  assert.equal(await aborted, false);
  await assert.rejects(respond(start("/hello", { signal: AbortSignal.abort() }).end()), { name: "AbortError" });
  assert.throws(() => start("/a b"), { code: "ERR_UNESCAPED_CHARACTERS" });
}

async function theWireIsStrict() {
  const post = (fields, body) => `POST /echo HTTP/1.1\r\nHost: h\r\n${fields}\r\n\r\n${body}`;
  assert.equal(
    await exchange(post("Content-Length: 2", "ab") + post("Transfer-Encoding: chunked\r\nConnection: close", "1;x=y\r\nc\r\n0\r\n\r\n")),
    "HTTP/1.1 200 OK\r\nConnection: keep-alive\r\nKeep-Alive: timeout=5\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n0\r\n\r\n" +
      "HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nc\r\n0\r\n\r\n",
  );
  assert.match(await exchange("GET /trailers HTTP/1.0\r\n\r\n"), /Connection: close\r\n\r\nab$/);
  for (const [status, bytes] of [
    [400, "nonsense\r\n\r\n"],
    [400, "GET /hello HTTP/1.1\r\n\r\n"],
    [400, post("Content-Length: 1\r\nContent-Length: 2", "ab")],
    [400, post("Content-Length: +1", "a")],
    [400, post("Content-Length: 5\r\nTransfer-Encoding: chunked", "0\r\n\r\n")],
    [400, post("Transfer-Encoding: chunked", "1;\nx\r\na\r\n0\r\n\r\n")],
    [431, post(`Large: ${"x".repeat(17_000)}`, "")],
    [408, "GET /hello HTTP/1.1\r\nHost: "],
  ]) {
    assert.equal((await exchange(bytes)).slice(0, 12), `HTTP/1.1 ${status}`, bytes.slice(0, 90));
  }
}

server.listen(0, HOST, async () => {
  await clientAndServerAgree();
  await eitherSideMayHangUp();
  await theWireIsStrict();
  server.close(() => console.log("done"));
});
