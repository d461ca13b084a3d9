// The WebSocket client, against a server that writes frames by hand.

const assert = require("node:assert/strict");
const { hash } = require("node:crypto");
const { once } = require("node:events");
const http = require("node:http");
const { Duplex, PassThrough } = require("node:stream");
const zlib = require("node:zlib");
const { host, listen, runCases, turn } = require("./support/cases.js");

const [TEXT, BINARY, CLOSE, PING, PONG, FINAL, COMPRESSED] = [1, 2, 8, 9, 10, 0x80, 0x40];

function frame(first, data) {
  const payload = Buffer.from(data);
  return Buffer.concat([Buffer.from(payload.length < 126 ? [first, payload.length] : [first, 126, payload.length >> 8, payload.length]), payload]);
}

/** Gives the opcode and the payload of the client's next frame, which must be short. */
async function receive(socket) {
  const take = async (count) => socket.read(count) ?? (await once(socket, "readable"), take(count));
  const [first, second, ...mask] = await take(6);
  const payload = second === 0x80 ? Buffer.alloc(0) : await take(second - 0x80);
  return [first - FINAL, payload.map((byte, index) => byte ^ mask[index % 4]).toString("latin1")];
}

const acceptFor = (headers) => hash("sha1", `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`, "base64");

/** `early` is sent along with the answer to the handshake. */
async function connect({ extra = "", early = "", protocols, accept } = {}) {
  const server = http.createServer();
  const client = new WebSocket(`http://${host}:${(await listen(server)).port}/path`, protocols);
  const events = [];
  for (const type of ["open", "message", "error"]) client.addEventListener(type, (event) => events.push(event.data ?? type));
  const closed = new Promise((resolve) => (client.onclose = ({ code, reason, wasClean }) => resolve([code, reason, wasClean])));
  const [request, socket] = await once(server, "upgrade");
  const key = accept ?? acceptFor(request.headers);
  const head = `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${key}\r\n${extra}\r\n`;
  socket.on("error", () => {}).write(Buffer.concat([Buffer.from(head), Buffer.from(early)]));
  return { client, socket, events, closed };
}

runCases({
  async "messages go both ways, and closing is clean"() {
    const { client, socket, events, closed } = await connect({ protocols: ["a", "b"], extra: "Sec-WebSocket-Protocol: b\r\n", early: frame(FINAL | TEXT, "early") });
    assert.throws(() => client.send("x"), { name: "InvalidStateError" });
    await once(client, "message");
    assert.deepEqual([client.protocol, client.readyState, client.url.slice(0, 3)], ["b", WebSocket.OPEN, "ws:"]);
    client.send("text");
    client.send(new Blob(["blob"]));
    assert.deepEqual([await receive(socket), await receive(socket)], [[TEXT, "text"], [BINARY, "blob"]]);
    client.binaryType = "arraybuffer";
    for (const byte of Buffer.concat([frame(TEXT, [0xc3]), frame(FINAL | PING, "ping"), frame(FINAL, [0xa9])])) socket.write(Buffer.of(byte));
    assert.deepEqual(await receive(socket), [PONG, "ping"]);
    socket.write(frame(FINAL | BINARY, Buffer.alloc(300)));
    while (events.length < 4) await once(client, "message");
    client.close(3000, "bye");
    assert.deepEqual(await receive(socket), [CLOSE, "\x0b\xb8bye"]);
    socket.resume().end(frame(FINAL | CLOSE, [0x0b, 0xb8, 0x21]));
    assert.deepEqual([await closed, events, client.readyState], [[3000, "!", true], ["open", "early", "é", new ArrayBuffer(300)], WebSocket.CLOSED]);
  },

  async "compressed messages"() {
    const squeezed = zlib.deflateRawSync("word ".repeat(1000), { finishFlush: zlib.constants.Z_SYNC_FLUSH }).subarray(0, -4);
    const early = Buffer.concat([frame(FINAL | COMPRESSED | TEXT, squeezed), frame(FINAL | COMPRESSED | TEXT, squeezed)]);
    const { client, socket, events, closed } = await connect({ extra: "Sec-WebSocket-Extensions: permessage-deflate\r\n", early });
    while (events.length < 3) await once(client, "message");
    assert.deepEqual(events.slice(1), Array(2).fill("word ".repeat(1000)));
    socket.resume().end(frame(FINAL | CLOSE, ""));
    assert.deepEqual(await closed, [1005, "", true]);
  },

  async "a ping may come between a final compressed block and the end of its message"() {
    const squeezed = Buffer.concat([zlib.deflateRawSync("word"), Buffer.of(0)]);
    const early = Buffer.concat([frame(COMPRESSED | TEXT, squeezed), frame(FINAL | PING, ""), frame(FINAL, ""), frame(FINAL | COMPRESSED | TEXT, squeezed), frame(FINAL | CLOSE, "")]);
    const { socket, events, closed } = await connect({ extra: "Sec-WebSocket-Extensions: permessage-deflate\r\n", early });
    socket.resume().end();
    assert.deepEqual([await closed, events], [[1005, "", true], ["open", "word", "word"]]);
  },

  async "a server that does not read gets a bounded number of pongs, and then the latest"() {
    let resume;
    const sent = [];
    const socket = new Duplex({ read() {}, write: (bytes, _encoding, done) => (sent.push(bytes) === 1 ? (resume = done) : done()) });
    const upgrade = async ({ headers }) => ({ socket, headers: { upgrade: "websocket", "sec-websocket-accept": acceptFor(headers) } });
    const client = new WebSocket(`ws://${host}`, { dispatcher: { upgrade } });
    await once(client, "open");
    client.send("unread");
    socket.push(Buffer.concat([...Array(5000).fill(frame(FINAL | PING, "")), frame(FINAL | PING, "last"), frame(FINAL | TEXT, "")]));
    await once(client, "message");
    resume();
    await turn();
    assert.equal(sent.length, 1 + 1000 + 1);
    assert.deepEqual(await receive(new PassThrough().end(sent.at(-1))), [PONG, "last"]);
  },

  async "a server that breaks the protocol"() {
    const tooLong = Buffer.of(FINAL | BINARY, 127, 1, 0, 0, 0, 0, 0, 0, 0);
    for (const early of [frame(FINAL | TEXT, [0xff]), frame(FINAL | 5, ""), frame(FINAL, "stray"), frame(FINAL | COMPRESSED | TEXT, "a"), tooLong]) {
      const { socket, events, closed } = await connect({ early });
      socket.once("data", () => socket.end());
      assert.deepEqual([await closed, events], [[1006, "", false], ["open", "error"]]);
    }
  },

  async "a handshake that fails"() {
    for (const options of [{ accept: "wrong" }, { extra: "Sec-WebSocket-Protocol: other\r\n", protocols: "mine" }]) {
      const { socket, events, closed } = await connect(options);
      assert.deepEqual([await closed, events], [[1006, "", false], ["error"]]);
      socket.destroy();
    }
    for (const args of [["ftp://a/"], ["ws://a/#b"], ["ws://a/", ["same", "same"]], ["ws://a/", "a\r\nb"]]) assert.throws(() => new WebSocket(...args), { name: "SyntaxError" });
  },
});
