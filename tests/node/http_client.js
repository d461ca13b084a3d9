// Requests that are given up, queued or sent by way of something else.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const http = require("node:http");
const { listen, runCases, text, turn } = require("./support/cases");

const serve = (handler = (request, response) => response.end("hi")) => listen(http.createServer(handler));
const answerTo = async (request) => text((await once(request, "response"))[0]);

function eventsOf(request) {
  const events = [];
  request.on("abort", () => events.push("abort")).on("error", (error) => events.push(error.code ?? error.message));
  return new Promise((resolve) => request.on("close", () => resolve(events)));
}

runCases({
  "mocking packages can borrow the parser"() {
    const { HTTPParser, methods } = require("_http_common");
    const [parser, seen] = [new HTTPParser(), []];
    parser.initialize(HTTPParser.REQUEST, {});
    parser[HTTPParser.kOnHeadersComplete] = (major, minor, fields, method, url) => void seen.push(`${methods[method]} ${url} ${fields}`);
    parser[HTTPParser.kOnBody] = (bytes) => seen.push(`${bytes}`);
    parser[HTTPParser.kOnMessageComplete] = () => seen.push("end");
    const pieces = ["PUT /a HTTP/1.1\r\nContent-Le", "ngth: 2\r\n\r\nhiCONNECT b:1 HTTP/1.1\r\n\r\ntunnel"];
    assert.deepEqual(pieces.map((piece) => piece.length - parser.execute(Buffer.from(piece))), [0, "tunnel".length]);
    assert.deepEqual(seen, ["PUT /a Content-Length,2", "hi", "end", "CONNECT b:1 ", "end"]);
    parser.initialize(HTTPParser.RESPONSE, {});
    assert.equal(parser.execute(Buffer.from("nonsense")).code, "HPE_INVALID_CONSTANT");
  },

  async "a request that is given up before it has a socket says so once"() {
    const address = await serve();
    const outcome = (giveUp, request = http.get({ ...address, agent: false })) => (giveUp(request), eventsOf(request));
    assert.deepEqual((await outcome((request) => request.abort())).filter((event) => event !== "abort"), []);
    assert.deepEqual(await outcome((request) => request.destroy()), ["ECONNRESET"]);
    assert.deepEqual(await outcome((request) => request.destroy(new Error("mine"))), ["mine"]);
  },

  async "a queued request never gets a socket that its predecessor destroys"() {
    const options = { ...(await serve()), agent: new http.Agent({ maxSockets: 1 }) };
    const first = http.get(options, (response) => response.resume().on("end", () => first.socket.destroy()));
    assert.equal(await answerTo(http.get(options)), "hi");
  },

  async "a request that is given up in the queue leaves its socket to the next"() {
    const options = { ...(await serve()), agent: new http.Agent({ keepAlive: true, maxSockets: 1 }) };
    const [first, second, third] = [1, 2, 3].map(() => http.get(options));
    second.destroy();
    assert.deepEqual(await Promise.all([answerTo(first), eventsOf(second), answerTo(third)]), ["hi", ["ECONNRESET"], "hi"]);
    assert.equal(third.socket, first.socket);
  },

  async "origins share an agent's total"() {
    const agent = new http.Agent({ keepAlive: true, maxTotalSockets: 1 });
    const addresses = [await serve(), await serve()];
    assert.deepEqual(await Promise.all(addresses.map((address) => answerTo(http.get({ ...address, agent })))), ["hi", "hi"]);
  },

  async "headers may be exactly those given"() {
    const address = await serve((request, response) => response.end(request.rawHeaders.join()));
    assert.equal(await answerTo(http.get({ ...address, setDefaultHeaders: false, headers: ["Host", "a", "x", "1", "Y", "2", "X", "3"] })), "Host,a,x,1,Y,2,X,3");
  },

  async "an agent uses the proxy that its variables name"() {
    const proxy = await serve((request, response) => response.end(`${request.url} ${request.headers["proxy-authorization"]}`));
    const direct = await serve();
    const through = (NO_PROXY) => new http.Agent({ proxyEnv: { HTTP_PROXY: `http://u:p@${proxy.host}:${proxy.port}`, NO_PROXY } });
    assert.equal(await answerTo(http.get({ ...direct, path: "/a?b", agent: through("other") })), `http://${direct.host}:${direct.port}/a?b Basic dTpw`);
    assert.equal(await answerTo(http.get({ ...direct, agent: through("other, 127.0.0.1") })), "hi");
    assert.throws(() => new http.Agent({ proxyEnv: { HTTP_PROXY: "http://[" } }), { code: "ERR_PROXY_INVALID_CONFIG" });
  },

  async "nothing listens to a socket's data when a whole response closes"() {
    const address = await serve((request, response) => response.write("a", () => response.end()));
    for (const [keepAlive, endsFirst] of [[true, true], [false, true], [true, false]]) {
      const request = http.request({ ...address, method: "POST", agent: new http.Agent({ keepAlive }) });
      request[endsFirst ? "end" : "write"]("body");
      const [response] = await once(request, "response");
      const { socket } = response;
      assert.equal(await new Promise((resolve) => response.resume().on("close", () => resolve(socket.listenerCount("data")))), 0);
      request.on("error", () => {});
      socket.destroy();
    }
  },

  async "a connection is not kept if more follows the response"() {
    for (const endsFirst of [true, false]) {
      let peer;
      const address = await serve((request, response) => (peer = request.socket, response.end("hi")));
      const agent = new http.Agent({ keepAlive: true });
      const request = http.request({ ...address, method: "POST", agent });
      request[endsFirst ? "end" : "write"]("body");
      const [socket] = await once(request, "socket");
      await answerTo(request);
      const [closed, { bytesRead }] = [once(socket, "close"), socket];
      peer.write("stray");
      while (socket.bytesRead === bytesRead && !socket.destroyed) await turn();
      request.end();
      await turn();
      assert.equal(socket.writable, false);
      await closed;
    }
  },

  async "an idle socket that times out is the agent's until it closes"() {
    const agent = new http.Agent({ keepAlive: true });
    const request = http.get({ ...(await serve()), agent });
    await answerTo(request);
    await turn();
    const [[socket]] = Object.values(agent.freeSockets);
    await once(socket.on("agentRemove", assert.fail).setTimeout(1), "close");
    assert.deepEqual([Object.keys(agent.freeSockets), agent.totalSocketCount], [[], 0]);
  },

  async "a mock may skip the constructor"() {
    const request = Object.create(http.ClientRequest.prototype);
    http.OutgoingMessage.call(request);
    request.path = "/mock";
    request.connection = "a socket";
    assert.deepEqual([request.path, request.socket], ["/mock", "a socket"]);
    assert.throws(() => (request.path = "/a\r\nb"), { code: "ERR_UNESCAPED_CHARACTERS" });
  },
});
