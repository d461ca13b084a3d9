const assert = require("node:assert/strict");
const dns = require("node:dns/promises");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");

const HOST = "127.0.0.1";
const listening = async (server, ...where) => (await once(server.listen(...where), "listening"), server);
const readAll = async (socket) => Buffer.concat(await socket.toArray());

async function echoesMoreThanTheBuffersHold(...where) {
  const server = await listening(net.createServer({ allowHalfOpen: true }, (socket) => socket.pipe(socket)), ...where);
  const sent = Buffer.alloc(6 << 20, "glowplug");
  const address = server.address();
  const client = typeof address === "string" ? net.connect(address) : net.connect(address.port, HOST);
  assert.ok((await readAll(client.end(sent))).equals(sent));
  assert.equal(client.bytesRead, sent.length);
  await once(server.close(), "close");
}

async function reportsFailures() {
  const server = await listening(net.createServer(), 0, HOST);
  const { port } = server.address();
  const [inUse] = await once(net.createServer().listen(port, HOST), "error");
  assert.equal(inUse.message, `listen EADDRINUSE: address already in use ${HOST}:${port}`);
  await once(server.close(), "close");
  const [missing] = await once(net.connect("absent.sock"), "error");
  assert.equal(missing.message, "connect ENOENT absent.sock");
  assert.throws(() => net.connect(70000), { code: "ERR_SOCKET_BAD_PORT" });
}

async function timesOutAndResets() {
  const server = await listening(net.createServer((socket) => socket.setTimeout(5, () => socket.resetAndDestroy())), 0, HOST);
  const client = net.connect(server.address().port, HOST);
  await once(client, "connect");
  assert.deepEqual([client.remoteAddress, client.remotePort, client.readyState], [HOST, server.address().port, "open"]);
  await assert.rejects(readAll(client), { code: "ECONNRESET" });
  server.close();
}

(async () => {
  assert.deepEqual(["1.2.3.4", "::1", "fe80::1%eth0", "1.2.3", "01.2.3.4"].map(net.isIP), [4, 6, 6, 0, 0]);
  assert.deepEqual(await dns.lookup(HOST), { address: HOST, family: 4 });
  assert.deepEqual(await dns.lookup("localhost", 4), { address: HOST, family: 4 });
  await echoesMoreThanTheBuffersHold(0, HOST);
  await echoesMoreThanTheBuffersHold("echo.sock");
  assert.ok(!fs.existsSync("echo.sock"));
  await reportsFailures();
  await timesOutAndResets();
  console.log("done");
})();
