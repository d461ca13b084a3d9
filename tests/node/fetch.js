// `fetch` against servers of the test's own.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const { Readable } = require("node:stream");
const zlib = require("node:zlib");
const { host, listen, runCases, text, turn } = require("./support/cases.js");

const urlOf = async (server) => `http://${host}:${(await listen(server)).port}`;
const serve = (handler) => urlOf(http.createServer(handler));
/** A server that answers each request with these bytes. */
const serveRaw = (answer, ends = true) => urlOf(net.createServer((socket) => socket.on("error", () => {}).on("data", () => socket[ends ? "end" : "write"](answer))));
const echo = async (request, response) => response.end(JSON.stringify({ method: request.method, url: request.url, headers: request.headers, body: await text(request) }));
const failure = (cause, message = "fetch failed") => (error) => {
  assert.deepEqual([error.name, error.message], ["TypeError", message]);
  assert.match(`${error.cause.code} ${error.cause.message}`, cause);
  return true;
};
const getJson = async (...args) => (await fetch(...args)).json();
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

runCases({
  async "a request and its response"() {
    const url = await serve((request, response) => echo(request, response.writeHead(201, "Made", ["Set-Cookie", "a=1, b", "Set-Cookie", "c=2", "X-Latin", "\xe9"])));
    const response = await fetch(`${url}/a b?#fragment`, { method: "post", body: "é", headers: { "X-One": " 1 ", host: "other" } });
    assert.deepEqual([response.status, response.statusText, response.url, response.ok], [201, "Made", `${url}/a%20b?`, true]);
    assert.deepEqual([response.headers.getSetCookie(), response.headers.get("x-latin")], [["a=1, b", "c=2"], "\xe9"]);
    assert.throws(() => response.headers.set("a", "b"), TypeError);
    const { method, url: target, headers, body } = await response.json();
    assert.deepEqual([method, target, body, headers["x-one"], headers["content-length"], headers.host], ["POST", "/a%20b?", "é", "1", "2", url.slice(7)]);
    await assert.rejects(response.text(), /already been read/);
  },

  async "layers of compression can neither hide padding nor hold up an abort"() {
    const serveEncoded = (encoding, body) => serve((request, response) => response.writeHead(200, { "content-encoding": encoding }).end(body));
    // Members of gzip may follow each other, so each layer multiplies the size.
    const repeated = (member, count) => zlib.gzipSync(Buffer.concat(Array(count).fill(member)));
    const zeros = zlib.gzipSync(Buffer.alloc(1 << 20));
    const padded = repeated(Buffer.concat([zlib.gzipSync(zlib.gzipSync("a")), ...Array(100).fill(zeros)]), 1000);
    await assert.rejects(async () => (await fetch(await serveEncoded("gzip, gzip, gzip", padded))).text(), failure(/padding/, "terminated"));

    const aborter = new AbortController();
    const { body } = await fetch(await serveEncoded("gzip, gzip, gzip", repeated(repeated(zeros, 1000), 1000)), { signal: aborter.signal });
    setTimeout(() => aborter.abort(), 1);
    await assert.rejects(body.pipeTo(new WritableStream()), { name: "AbortError" });

    const whole = await (await fetch(await serveEncoded("gzip, gzip", repeated(zeros, 20)))).bytes();
    assert.equal(whole.length, 20 << 20);
  },

  "a URL with credentials is refused, whatever its form"() {
    for (const url of ["http://u@h/", "http://:p@h/", "other://u:p@h"]) assert.throws(() => new Request(url), /includes credentials/);
    for (const url of ["http://h/", "data:,a@b", "other:/.//a", "http://[::1]:8/@"]) assert.equal(new Request(url).url, url);
    assert.equal(new Request("http://:@h/").url, "http://h/");
  },

  async "every kind of body"() {
    const url = await serve(echo);
    const bodies = [Buffer.from("abc"), new Blob(["a", "bc"]), Readable.from(["a", "bc"]), new Blob(["abc"]).stream(), new TextEncoder().encode("abc").buffer];
    for (const body of bodies) assert.equal((await getJson(url, { method: "PUT", body, duplex: "half" })).body, "abc");
    assert.equal((await getJson(new Request(url, { method: "POST", body: new URLSearchParams({ a: "b c" }) }))).body, "a=b+c");
    const form = new FormData();
    form.append('a"\n', "é\n");
    form.append("file", new Blob(["\r\n--x"], { type: "a/b" }), "é.txt");
    const { body, headers } = await getJson(url, { method: "POST", body: form });
    const [[name, value], [, file]] = await new Response(body, { headers }).formData();
    assert.deepEqual([name, value, file.name, file.type, await file.text()], ['a"\r\n', "é\r\n", "é.txt", "a/b", "\r\n--x"]);
    await assert.rejects(new Response(body.slice(0, -10), { headers }).formData(), /Failed to parse body as FormData/);
  },

  async "connections are used again"() {
    const ports = new Set();
    const url = await serve((request, response) => {
      ports.add(request.socket.remotePort);
      response.writeHead(request.url === "/none" ? 204 : 200).end("body");
    });
    for (const [path, method] of [["/", "GET"], ["/none", "GET"], ["/", "POST"], ["/", "HEAD"]]) {
      assert.equal(await (await fetch(url + path, { method })).text(), path === "/" && method !== "HEAD" ? "body" : "");
      await turn();
    }
    assert.equal(ports.size, 1);
  },

  async "the response streams, and waits for its reader"() {
    const [chunk, total] = [Buffer.alloc(1 << 20), 48];
    let written = 0;
    const url = await serve(async (_request, response) => {
      for (; written < total; written++) if (!response.write(chunk)) await once(response, "drain");
      response.end();
    });
    const response = await fetch(url);
    await pause(50);
    assert.ok(written < total);
    let size = 0;
    for await (const piece of response.body) size += piece.length;
    assert.equal(size, total * chunk.length);
  },

  async "both directions stream at once"() {
    const url = await serve((request, response) => request.pipe(response));
    const { readable, writable } = new TextEncoderStream();
    const writer = writable.getWriter();
    writer.write("one");
    const reader = (await fetch(url, { method: "POST", body: readable, duplex: "half" })).body.pipeThrough(new TextDecoderStream()).getReader();
    assert.equal((await reader.read()).value, "one");
    writer.write("two");
    assert.equal((await reader.read()).value, "two");
    writer.close();
    assert.equal((await reader.read()).done, true);
  },

  async "redirects"() {
    const other = await serve(echo);
    const url = await serve((request, response) => {
      const [, status, location] = /^\/(\d+)\?(.*)/.exec(request.url) ?? [];
      if (status) response.writeHead(Number(status), { location: location || request.url }).end("moved");
      else echo(request, response);
    });
    const init = { method: "POST", body: "sent", headers: { authorization: "secret", cookie: "a=b" } };
    const kept = await fetch(`${url}/307?/end`, init);
    const { body, headers } = await kept.json();
    assert.deepEqual([kept.redirected, kept.url, body, headers.authorization], [true, `${url}/end`, "sent", "secret"]);
    const away = await getJson(`${url}/302?${other}`, init);
    assert.deepEqual([away.method, away.body, away.headers.authorization, away.headers.cookie, away.headers["content-type"]], ["GET", "", undefined, undefined, undefined]);
    assert.equal(await (await fetch(`${url}/301?/end`, { redirect: "manual" })).text(), "moved");
    await assert.rejects(fetch(`${url}/302?`), failure(/redirect count exceeded/));
    await assert.rejects(fetch(`${url}/302?/end`, { redirect: "error" }), failure(/unexpected redirect/));
    await assert.rejects(fetch(`${url}/302?file:///etc/hosts`), failure(/scheme/));
  },

  async "content codings"() {
    const plain = "some text ".repeat(30_000);
    const encoded = [
      ["gzip", Buffer.concat([zlib.gzipSync(plain.slice(0, 5)), zlib.gzipSync(plain.slice(5))])], ["deflate", zlib.deflateSync(plain)],
      ["deflate", zlib.deflateRawSync(plain)], ["br", zlib.brotliCompressSync(plain)], ["zstd", zlib.zstdCompressSync(plain)],
      ["gzip, br", zlib.brotliCompressSync(zlib.gzipSync(plain))], ["unknown", plain], ["gzip", "this is not gzip"], ["gzip,".repeat(9), ""],
    ];
    const url = await serve(({ url: path }, response) => response.writeHead(200, { "content-encoding": encoded[path.slice(1)][0] }).end(encoded[path.slice(1)][1]));
    for (let index = 0; index < 7; index++) {
      assert.equal(await (await fetch(`${url}/${index}`)).text(), plain);
      assert.equal((await Array.fromAsync((await fetch(`${url}/${index}`)).textStream())).join(""), plain);
    }
    await assert.rejects((await fetch(`${url}/7`)).text(), failure(/Z_DATA_ERROR/, "terminated"));
    await assert.rejects(fetch(`${url}/8`), failure(/too many content-encodings/));
  },

  async "aborting and cancelling close the connection"() {
    let closed;
    const server = http.createServer((request, response) => {
      closed = once(response, "close");
      if (request.url === "/body") response.write("start");
    });
    const url = await urlOf(server);
    await assert.rejects(fetch(url, { signal: AbortSignal.abort("early") }), (reason) => reason === "early");
    const [beforeHead, inBody] = [new AbortController(), new AbortController()];
    server.once("request", () => beforeHead.abort());
    await assert.rejects(fetch(url, { signal: beforeHead.signal }), { name: "AbortError" });
    await closed;
    const reading = (await fetch(`${url}/body`, { signal: inBody.signal })).text();
    inBody.abort(new RangeError("enough"));
    await assert.rejects(reading, RangeError);
    await closed;
    await (await fetch(`${url}/body`)).body.cancel();
    await closed;
  },

  async "failures have their causes"() {
    const unused = net.createServer();
    const refusing = await urlOf(unused);
    await once(unused.close(), "close");
    await assert.rejects(fetch(refusing), failure(/^ECONNREFUSED/));
    await assert.rejects(fetch(`http://${host}:25`), failure(/bad port/));
    await assert.rejects(fetch(await serveRaw("")), failure(/^UND_ERR_SOCKET other side closed/));
    await assert.rejects(fetch(await serveRaw("SSH-2.0\r\n")), failure(/does not match the HTTP\/1.1 protocol/));
    await assert.rejects(fetch(await serveRaw(`HTTP/1.1 200 OK\r\nA: ${"a".repeat(70_000)}`, false)), failure(/^UND_ERR_HEADERS_OVERFLOW/));
    await assert.rejects((await fetch(await serveRaw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort"))).text(), failure(/^UND_ERR_SOCKET/, "terminated"));
    await assert.rejects(fetch(refusing, { headers: { "transfer-encoding": "chunked" } }), failure(/^UND_ERR_INVALID_ARG/));
    await assert.rejects(fetch(refusing, { headers: { a: "1\r\nb: 2" } }), /invalid header value/);
    await assert.rejects(fetch("/relative"), /Failed to parse URL from \/relative/);
    assert.equal(await (await fetch(await serveRaw("HTTP/1.1 103 Hints\r\n\r\nHTTP/1.1 200 OK\r\n\r\nto the end"))).text(), "to the end");
  },

  async "integrity"() {
    const url = await serve((_request, response) => response.end("abc"));
    assert.equal(await (await fetch(url, { integrity: "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=" })).text(), "abc");
    await assert.rejects(fetch(url, { integrity: "sha256-AAAA" }), failure(/integrity mismatch/));
  },

  async "a proxy"() {
    const server = http.createServer(echo).on("connect", (request, socket) => socket.end(`HTTP/1.1 403 ${request.url}\r\n\r\n`));
    const restore = http.setGlobalProxyFromEnv({ http_proxy: (await urlOf(server)).replace("//", "//user:secret@") });
    const { url, headers } = await getJson(`http://${host}:1234/path`);
    assert.deepEqual([url, headers["proxy-authorization"]], [`http://${host}:1234/path`, `Basic ${btoa("user:secret")}`]);
    const tunnelled = once(server, "connect");
    await assert.rejects(fetch(`https://${host}:1234/`), /fetch failed/);
    assert.equal((await tunnelled)[0].url, `${host}:1234`);
    restore();
  },

  async "data and blob URLs"() {
    const data = await fetch("data:;charset=utf-8;base64,w6k=#ignored");
    assert.deepEqual([data.headers.get("content-type"), await data.text()], ["text/plain;charset=utf-8", "é"]);
    const url = URL.createObjectURL(new Blob(["abcdef"], { type: "a/b" }));
    assert.equal(await (await fetch(url, { headers: { range: "bytes=-2" } })).text(), "ef");
    assert.equal((await (await fetch(url)).blob()).type, "a/b");
    URL.revokeObjectURL(url);
    await assert.rejects(fetch(url), /fetch failed/);
  },

  async "a WebAssembly module"() {
    if (globalThis.WebAssembly === undefined) return;
    const url = await serve((request, response) => response.writeHead(200, { "content-type": `application${request.url}` }).end("\0asm\x01\0\0\0"));
    assert.ok((await WebAssembly.instantiateStreaming(fetch(`${url}/wasm`))).instance instanceof WebAssembly.Instance);
    await assert.rejects(WebAssembly.compileStreaming(fetch(`${url}/json`)), { code: "ERR_WEBASSEMBLY_RESPONSE" });
  },

  async "clones have bodies of their own"() {
    const response = await fetch(await serve((_request, answer) => answer.end("abc")));
    const copy = response.clone();
    (await response.bytes()).fill(0);
    assert.deepEqual([await copy.text(), response.bodyUsed, response.body.locked], ["abc", true, true]);
    const request = new Request("http://example.test/", { method: "POST", body: Uint8Array.of(1) });
    (await request.clone().bytes()).fill(0);
    assert.deepEqual([await new Request(request).bytes(), request.bodyUsed], [Uint8Array.of(1), true]);
  },
});
