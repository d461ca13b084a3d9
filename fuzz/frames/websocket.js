// A server's frames for the WebSocket client. Sound ones must give their messages, and any bytes must give the same events however
// they are cut into chunks.

const assert = require("node:assert/strict");
const { hash } = require("node:crypto");
const { Duplex } = require("node:stream");
const zlib = require("node:zlib");

const [CONTINUATION, TEXT, BINARY, CLOSE, PING, PONG] = [0, 1, 2, 8, 9, 10];
const [FINAL, COMPRESSED] = [0x80, 0x40];
const [IN_TWO_BYTES, IN_EIGHT_BYTES] = [126, 127];
const FLUSH_MARK_SIZE = 4;
const NORMAL_CLOSURE = 1000;
const ACCEPT_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const WORDS = ["", "a", "é", "€", "😀", "\ufeff", "\0", "word ".repeat(30)];

function frame(first, payload) {
  const { length } = payload;
  const size = Buffer.alloc(8);
  size.writeUInt32BE(length, 4);
  const head = length < IN_TWO_BYTES ? [length] : length < 2 ** 16 ? [IN_TWO_BYTES, ...size.subarray(-2)] : [IN_EIGHT_BYTES, ...size];
  return Buffer.concat([Buffer.of(first, ...head), payload]);
}

/** RFC 7692 lets a message end with a flush, or with a final block and one more byte. */
function compress(random, bytes) {
  if (random.oneIn(4)) return Buffer.concat([zlib.deflateRawSync(bytes), Buffer.of(0)]);
  return zlib.deflateRawSync(bytes, { finishFlush: zlib.constants.Z_SYNC_FLUSH }).subarray(0, -FLUSH_MARK_SIZE);
}

/** Its fragments may have control frames between them. */
function framesOf(random, data, mayCompress) {
  const isCompressed = mayCompress && random.oneIn(2);
  const pieces = random.split(isCompressed ? compress(random, data) : Buffer.from(data), 4);
  const start = (typeof data === "string" ? TEXT : BINARY) | (isCompressed ? COMPRESSED : 0);
  return pieces.flatMap((piece, index) => [
    ...random.some(2, () => frame(FINAL | random.pick([PING, PONG]), random.bytes(random.below(6)))),
    frame((index === 0 ? start : CONTINUATION) | (index === pieces.length - 1 ? FINAL : 0), piece),
  ]);
}

function makeMessage(random) {
  if (random.oneIn(100)) return Buffer.alloc(2 ** 16 + random.below(3) - 1, random.bytes(7));
  return random.oneIn(2) ? random.some(6, () => random.pick(WORDS)).join("") : random.bytes(random.pick([0, 1, 20, 125, 126]));
}

/** Gives the client's messages, and then the code of its `close` event. */
function receive(chunks, mayCompress) {
  const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => done() });
  for (const chunk of [...chunks, null]) socket.push(chunk);
  const upgrade = async ({ headers }) => ({
    socket,
    headers: {
      upgrade: "websocket",
      "sec-websocket-accept": hash("sha1", headers["sec-websocket-key"] + ACCEPT_SUFFIX, "base64"),
      ...(mayCompress && { "sec-websocket-extensions": "permessage-deflate" }),
    },
  });
  const client = Object.assign(new WebSocket("ws://127.0.0.1", { dispatcher: { upgrade } }), { binaryType: "arraybuffer" });
  const messages = [];
  client.onmessage = ({ data }) => messages.push(typeof data === "string" ? data : Buffer.from(data));
  // A fault of the reader's own would be a TypeError or a RangeError, and would otherwise pass for the server's.
  client.onerror = ({ error: { cause } }) => assert(cause.name === "Error" || cause.code !== undefined, cause);
  return new Promise((resolve) => (client.onclose = ({ code }) => resolve({ messages, code })));
}

module.exports = async function tryWebSocket(random) {
  const [messages, mayCompress, isSound] = [random.some(5, () => makeMessage(random)), random.oneIn(2), random.oneIn(5)];
  const farewell = frame(FINAL | CLOSE, Buffer.of(NORMAL_CLOSURE >> 8, NORMAL_CLOSURE, ...Buffer.from("é")));
  const sound = Buffer.concat([...messages.flatMap((data) => framesOf(random, data, mayCompress)), farewell]);
  const bytes = isSound ? sound : random.damage(sound);
  const expected = isSound ? { messages, code: NORMAL_CLOSURE } : await receive([bytes], mayCompress);
  assert.deepEqual(await receive(random.split(bytes, 30), mayCompress), expected);
  return isSound ? "sound" : expected.code === NORMAL_CLOSURE ? "survived" : "refused";
};
