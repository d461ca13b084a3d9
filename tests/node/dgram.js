// UDP, on the loopback address.

const assert = require("node:assert/strict");
const { fork } = require("node:child_process");
const dgram = require("node:dgram");
const { once } = require("node:events");
const net = require("node:net");
const { host, runCases } = require("./support/cases");

async function bound(options = {}) {
  const socket = dgram.createSocket({ type: "udp4", ...options });
  await once(socket.bind(0, host), "listening");
  return socket;
}

const CASES = {
  async "a socket binds itself to send, and is answered"() {
    await using server = await bound();
    await using client = dgram.createSocket("udp4");
    server.on("message", (bytes, { address, port }) => server.send([bytes, "!"], port, address));
    client.send("hello", 1, 3, server.address().port, host);
    const [bytes, sender] = await once(client, "message");
    assert.deepEqual([`${bytes}`, sender], ["ell!", { ...server.address(), size: 4 }]);
  },

  async "many datagrams arrive in order, empty ones too"() {
    await using server = await bound();
    await using client = await bound();
    await once((client.connect(server.address().port, host), client), "connect");
    const [sent, got] = [Array.from({ length: 70 }, (_, index) => "x".repeat(index)), []];
    for (const text of sent) client.send(text);
    await new Promise((resolve) => server.on("message", (bytes) => got.push(`${bytes}`) === sent.length && resolve()));
    assert.deepEqual([got, client.remoteAddress()], [sent, server.address()]);
    client.disconnect();
    assert.throws(() => client.remoteAddress(), { code: "ERR_SOCKET_DGRAM_NOT_CONNECTED" });
  },

  async "failures name their cause"() {
    const sendBlockList = new net.BlockList();
    sendBlockList.addAddress(host);
    await using first = await bound();
    await using second = dgram.createSocket({ type: "udp4", sendBlockList });
    const { port } = first.address();
    const failureOf = (socket, data) => new Promise((resolve) => socket.send(data, port, host, resolve));
    await assert.rejects(once(second.bind(port, host), "listening"), { code: "EADDRINUSE", syscall: "bind" });
    assert.equal((await failureOf(second, "x")).code, "ERR_IP_BLOCKED");
    assert.equal((await failureOf(first, Buffer.alloc(70_000))).code, "EMSGSIZE");
    assert.throws(() => first.setTTL(1000), { code: "EINVAL" });
  },

  async "a connected socket hears that its peer has closed"() {
    await using client = await bound();
    const server = await bound();
    await once((client.connect(server.address().port, host), client), "connect");
    await once(server.close(), "close");
    client.send("x");
    assert.equal((await once(client, "error"))[0].code, "ECONNREFUSED");
  },

  async "a socket goes to a child"() {
    const [server, child] = [await bound(), fork(__filename, ["child"])];
    const { port } = server.address();
    child.send("socket", server);
    await once(child, "message");
    server.close();
    await using client = dgram.createSocket("udp4");
    client.send("for the child", port, host);
    assert.equal((await once(child, "message"))[0], "for the child");
  },

  async "a message has a buffer to itself"() {
    await using socket = await bound();
    socket.send("abc", socket.address().port, host);
    const [bytes] = await once(socket, "message");
    assert.equal(new TextDecoder().decode(bytes.buffer), "abc");
  },
};

if (process.argv[2] === "child") {
  process.once("message", (_, socket) => {
    socket.once("message", (bytes) => process.send(`${bytes}`, () => socket.close()));
    process.send("ready");
  });
} else {
  runCases(CASES);
}
