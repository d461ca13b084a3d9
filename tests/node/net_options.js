// The options and classes of `node:net` beyond connecting and listening.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const net = require("node:net");
const { host, listen, runCases, text } = require("./support/cases");

const greeter = (options) => net.createServer(options, (peer) => peer.on("error", () => {}).end("hello"));

runCases({
  async "a block list covers both forms of an address"() {
    const list = new net.BlockList();
    list.addAddress("1.2.3.4");
    list.addRange("10.0.0.1", "10.0.0.10");
    list.addSubnet("2001:db8::", 32, "ipv6");
    const checks = [["1.2.3.4"], ["::ffff:102:304", "ipv6"], ["10.0.0.10"], ["2001:db8:ffff::1", "ipv6"], ["10.0.0.11"], ["2001:db9::", "ipv6"], ["nonsense"]];
    const copy = new net.BlockList();
    copy.fromJSON(JSON.stringify(list));
    for (const each of [list, copy]) assert.deepEqual(checks.map((args) => each.check(...args)), [true, true, true, true, false, false, false]);
    assert.deepEqual(net.SocketAddress.parse("[0:0::1]:8080").toJSON(), { address: "::1", port: 8080, family: "ipv6", flowlabel: 0 });
    assert.throws(() => list.addAddress("1.2.3"), { code: "ERR_INVALID_ADDRESS" });
  },

  async "clients and servers keep to a block list"() {
    const blockList = new net.BlockList();
    blockList.addAddress(host);
    await assert.rejects(text(net.connect({ ...(await listen(greeter())), blockList })), { code: "ERR_IP_BLOCKED" });
    assert.equal(await text(net.connect(await listen(greeter({ blockList })))), "");
  },

  async "the next address is tried when one refuses"() {
    const { port } = await listen(greeter());
    const lookup = (name, options, callback) => setImmediate(callback, null, ["127.0.0.2", host].map((address) => ({ address, family: 4 })));
    const socket = net.connect({ host: "two.test", port, lookup });
    const failed = once(socket, "connectionAttemptFailed");
    assert.equal(await text(socket), "hello");
    assert.deepEqual([(await failed)[0], socket.autoSelectFamilyAttemptedAddresses], ["127.0.0.2", [`127.0.0.2:${port}`, `${host}:${port}`]]);
  },

  async "onread fills the program's buffer"() {
    const pieces = [];
    const callback = (count, buffer) => void pieces.push(buffer.toString("latin1", 0, count));
    await once(net.connect({ ...(await listen(greeter())), onread: { buffer: Buffer.alloc(2), callback } }), "close");
    assert.deepEqual(pieces, ["he", "ll", "o"]);
  },

  async "a port can be reserved, and shared"() {
    const bound = new net.BoundSocket({ host, reusePort: true });
    const { port } = bound.address();
    const servers = [greeter().listen(bound), greeter().listen({ host, port, reusePort: true })];
    await Promise.all(servers.map((server) => once(server, "listening")));
    assert.equal(await text(net.connect({ host, port })), "hello");
    assert.throws(() => bound.address(), { code: "ERR_SOCKET_HANDLE_ADOPTED" });
    for (const server of servers) server.close();
  },

  async "a path can be reserved, and its file goes with its last owner"() {
    const bound = new net.BoundSocket({ path: "reserved" });
    assert.deepEqual([bound.isPipe, bound.address()], [true, "reserved"]);
    assert.throws(() => new net.BoundSocket({ path: "reserved" }), { code: "EADDRINUSE" });
    const server = greeter().listen(bound);
    const client = new net.Socket({ handle: new net.BoundSocket({ path: "caller" }) });
    assert.deepEqual([server.address(), await text(client.connect("reserved"))], ["reserved", "hello"]);
    await once(server.close(), "close");
    assert.deepEqual(["reserved", "caller"].filter(require("node:fs").existsSync), []);
  },

  async "a connection past the limit is dropped with its addresses"() {
    const server = Object.assign(greeter(), { maxConnections: 0 });
    const address = await listen(server);
    net.connect(address).resume();
    const [{ localPort, remoteAddress }] = await once(server, "drop");
    assert.deepEqual([localPort, remoteAddress], [address.port, host]);
  },

  async "a socket that was paused while connecting can resume"() {
    const socket = new net.Socket().setTypeOfService(16).connect(await listen(greeter())).resume().pause();
    await once(socket, "connect");
    assert.equal(socket.getTypeOfService(), 16);
    assert.equal(await text(socket), "hello");
  },

  async "a process waits for what it wrote to a socket that it has unreferenced"() {
    const server = net.createServer();
    const { port } = await listen(server);
    spawn(process.execPath, ["-e", `require("net").connect(${port}, "${host}").unref().write(Buffer.alloc(8e6))`], { stdio: "inherit" });
    assert.equal((await text((await once(server, "connection"))[0])).length, 8e6);
  },

  async "writes that can never be sent say why"() {
    const address = await listen(greeter());
    const early = net.connect(address);
    const refusal = new Promise((resolve) => early.write("a", resolve));
    early.destroy();
    assert.equal((await refusal).code, "ERR_SOCKET_CLOSED_BEFORE_CONNECTION");
    const late = net.connect(address).resume();
    await once(late, "close");
    assert.equal((await new Promise((resolve) => late.write("a", resolve))).code, "EPIPE");
  },
});
