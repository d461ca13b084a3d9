// A server leaves out work that no program could notice. These cases notice it, or stand at the edge of a shorter path.

const assert = require("node:assert/strict");
const { AsyncLocalStorage } = require("node:async_hooks");
const { once } = require("node:events");
const http = require("node:http");
const net = require("node:net");
const { listen, runCases, text, turn } = require("./support/cases");

const serve = (handler, options = {}) => listen(http.createServer(options, handler));
const head = (...fields) => ["GET / HTTP/1.1", "Host: a", ...fields, "", ""].join("\r\n");

/** Gives the bytes of the answers as Latin-1. The last request must close the connection. */
function exchange(address, requests = head("Connection: close")) {
  const socket = net.connect(address).setEncoding("latin1");
  socket.write(requests, "latin1");
  return text(socket);
}

/** Gives the two ends of a new connection. */
async function connectedPair() {
  const server = net.createServer();
  const client = net.connect(await listen(server));
  const [[served]] = await Promise.all([once(server, "connection"), once(client, "connect")]);
  return [client, served];
}

runCases({
  async "a request that nobody listens to still ends and closes"() {
    let request;
    await exchange(await serve((incoming, response) => ((request = incoming), response.end())));
    const { readableEnded, destroyed, closed, readable, aborted, readableAborted } = request;
    assert.deepEqual([readableEnded, destroyed, closed], [true, true, true]);
    assert.deepEqual([readable, aborted, readableAborted, request.signal.aborted], [false, false, false, false]);
  },

  async "a listener that comes at the last moment hears the request end"() {
    const moments = [
      (response, listen) => response.on("finish", listen),
      (response, listen) => response.on("finish", () => process.nextTick(listen)),
      (response, listen) => response.on("close", listen),
    ];
    for (const when of moments) {
      const heard = [];
      await exchange(await serve((request, response) => {
        when(response, () => request.on("close", () => heard.push(request.readableEnded)));
        response.end();
      }));
      assert.deepEqual(heard, [true], `${when}`);
    }
  },

  async "a request's own emit and _destroy are called"() {
    for (const method of ["emit", "_destroy"]) {
      const calls = [];
      class Watched extends http.IncomingMessage {
        [method](...args) {
          calls.push(args[0]);
          return super[method](...args);
        }
      }
      await exchange(await serve((_, response) => response.end(), { IncomingMessage: Watched }));
      assert.deepEqual(calls.slice(-2), method === "emit" ? ["end", "close"] : [null]);
    }
  },

  async "a head is Latin-1 whatever its body is"() {
    for (const [body, encoding, bytes] of [["tea"], ["é€", undefined, "\xc3\xa9\xe2\x82\xac"], ["é", "latin1"], ["e9", "hex", "é"], [""], [Uint8Array.of(0xe9), "utf8", "é"], [Buffer.from("ab"), undefined, "ab"]]) {
      for (const isChunked of [false, true]) {
        const answer = await exchange(await serve((_, response) => {
          response.setHeader("X-Place", "café");
          if (isChunked) response.write(body, encoding);
          response.end(isChunked ? undefined : body, encoding);
        }));
        const sent = bytes ?? body;
        const framed = isChunked ? `${sent && `${sent.length}\r\n${sent}\r\n`}0\r\n\r\n` : sent;
        assert.ok(answer.includes("\r\nX-Place: café\r\n") && answer.endsWith(`\r\n\r\n${framed}`), answer);
      }
    }
  },

  "a stand-in for a socket gets bytes as bytes"() {
    const [response, body, written] = [new http.ServerResponse({}), Buffer.of(0xff), []];
    response.assignSocket({ on() {}, cork() {}, uncork() {}, write: (data) => written.push(data) });
    response.end(body);
    assert.equal(written.at(-1), body);
  },

  async "each response has its own status and limits"() {
    const statuses = [[200, "OK"], [200, "Fine"], [404, "Fine"], [200, "OK"]];
    const server = http.createServer((_, response) => {
      assert.throws(() => new http.ServerResponse({}).writeHead(200, "O\nK"), { code: "ERR_INVALID_CHAR" });
      response.writeHead(...statuses.shift()).end();
      server.keepAliveTimeout += 1000;
    });
    const answer = await exchange(await listen(server), head().repeat(3) + head("Connection: close"));
    assert.deepEqual(answer.match(/(?<=HTTP\/1\.1 ).*/g), ["200 OK", "200 Fine", "404 Fine", "200 OK"]);
    assert.deepEqual(answer.match(/(?<=timeout=)\d+/g), ["5", "6", "7"]);
  },

  async "names are folded and checked however many there have been"() {
    const names = [...Array.from({ length: 900 }, (_, index) => `N-${index}`), `L${"o".repeat(100)}NG`, "Constructor", "7"];
    const answer = await exchange(await serve(({ headers }, response) => {
      for (const name of names) response.setHeader(name, headers[name.toLowerCase()]);
      for (const name of ["a b", "", "é", 7, {}]) assert.throws(() => response.setHeader(name, "x"), { code: "ERR_INVALID_HTTP_TOKEN" });
      assert.equal(response.getHeader("a b"), undefined);
      response.end(response.getHeader("n-0"));
    }), head(...names.map((name) => `${name}: v`), "Connection: close"));
    assert.ok(names.every((name) => answer.includes(`\r\n${name}: v\r\n`)) && answer.endsWith("\r\n\r\nv"));
  },

  "fields keep their order through changes, be they few or many"() {
    for (const count of [3, 16, 17, 40]) {
      const response = new http.ServerResponse({});
      const names = Array.from({ length: count }, (_, index) => `n${index}`);
      for (const name of names) response.setHeader(name, "old");
      response.setHeader("N1", "new").appendHeader("N1", "more").removeHeader("N0");
      assert.equal(response.hasHeader("n0"), false);
      response.setHeader("n0", "last");
      assert.deepEqual(response.getRawHeaderNames(), ["N1", ...names.slice(2), "n0"]);
      assert.deepEqual([response.getHeader("n1"), response.getHeaders().n0], [["new", "more"], "last"]);
    }
  },

  async "a socket's timeout can be turned off and on"() {
    const [client, served] = await connectedPair();
    const storage = new AsyncLocalStorage();
    const contexts = [];
    client.on("timeout", () => contexts.push(storage.getStore()));
    storage.run("first", () => client.setTimeout(1).setTimeout(0));
    await new Promise((resolve) => setTimeout(resolve, 5));
    assert.deepEqual(contexts, []);
    client.setTimeout(3_600_000).setTimeout(0);
    storage.run("second", () => client.setTimeout(1));
    await once(client, "timeout");
    assert.deepEqual(contexts, ["second"]);
    [client, served].forEach((socket) => socket.destroy());
  },

  async "writes that wait keep their own encodings"() {
    const [client, served] = await connectedPair();
    for (const writes of [[["a"], ["b", "latin1"]], [["\ud83d"], ["\ude00"]], [["é", "latin1"], ["é"]], [["61", "hex"], ["a"]]]) {
      client.cork();
      for (const write of writes) client.write(...write);
      client.uncork();
      await turn();
    }
    client.end("é", "latin1");
    const expected = "6162" + "efbfbdefbfbd" + "e9c3a9" + "6161" + "e9";
    assert.equal(await text(served.setEncoding("hex")), expected);
    assert.equal(client.bytesWritten, expected.length / 2);
  },

  async "a socket's own push gets each chunk"() {
    const [client, served] = await connectedPair();
    served.push = (chunk) => net.Socket.prototype.push.call(served, chunk && `<${chunk}>`);
    served.on("data", () => {});
    for (const word of ["a", "b"]) {
      client.write(word);
      assert.equal(String(await once(served, "data")), `<${word}>`);
    }
    [client, served].forEach((socket) => socket.destroy());
  },
});
