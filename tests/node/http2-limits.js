// An HTTP/2 server against a client that writes frames by hand: wrong ones, too many, and damaged ones.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const http2 = require("node:http2");
const { Duplex } = require("node:stream");
const { runCases, turn } = require("./support/cases.js");

const [DATA, HEADERS, RST_STREAM, SETTINGS, PUSH_PROMISE, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION] = [0, 1, 3, 4, 5, 6, 7, 8, 9];
const [END_STREAM, END_HEADERS, PADDED] = [1, 4, 8];
const CODES = Object.fromEntries(Object.entries(http2.constants).filter(([name]) => /^NGHTTP2_\w*(ERROR|_STREAM|CALM|STREAM_CLOSED)$/.test(name) && !/FLAG|STATE/.test(name))
  .map(([name, code]) => [code, name.slice("NGHTTP2_".length)]));

function frame(type, flags, id, payload = []) {
  const bytes = Buffer.concat([Buffer.alloc(9), Buffer.from(payload, "latin1")]);
  bytes.writeUInt32BE((bytes.length - 9) * 256 + type);
  bytes.writeUInt32BE(id, bytes.writeUInt8(flags, 4));
  return bytes;
}

/** Each field is spelled out, and shorter than 127 bytes. */
const block = (fields) => fields.map((text, index) => `${index % 2 === 0 ? "\0" : ""}${String.fromCharCode(text.length)}${text}`).join("");
const GET = [":method", "GET", ":scheme", "http", ":authority", "here", ":path", "/"];
const request = (id, fields = GET, flags = END_STREAM) => frame(HEADERS, flags | END_HEADERS, id, block(fields));
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(2 * index + 1)).flat();
const START = [Buffer.from("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"), frame(SETTINGS, 0, 0)];

/** Gives the resets and the farewell that the server sends, and how many streams the program saw. */
async function serve(chunks, options = {}, onStream = () => {}) {
  const output = [];
  const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => (output.push(chunk), done()) });
  let streams = 0;
  const session = http2.performServerHandshake(socket, options).on("error", (error) => assert.match(error.code, /^ERR_HTTP2_/));
  session.on("stream", (stream) => (streams++, onStream(stream.on("error", () => {}))));
  const closed = new Promise((resolve) => session.on("close", resolve));
  for (const chunk of chunks) socket.push(chunk);
  await turn();
  await turn();
  socket.push(null);
  await closed;
  const replies = [];
  for (let rest = Buffer.concat(output); rest.length > 0; rest = rest.subarray(9 + rest.readUIntBE(0, 3))) {
    if (rest[3] === RST_STREAM) replies.push(`${rest.readUInt32BE(5)} ${CODES[rest.readUInt32BE(9)]}`);
    if (rest[3] === GOAWAY) replies.push(CODES[rest.readUInt32BE(13)]);
  }
  return { replies, streams };
}

const send = (frames, options) => serve([Buffer.concat([...START, ...frames])], options);

runCases({
  async "a request may come a byte at a time"() {
    const bytes = Buffer.concat([...START, frame(HEADERS, PADDED, 1, `\x02${block(GET).slice(0, 9)}\0\0`), frame(CONTINUATION, END_HEADERS, 1, block(GET).slice(9)), frame(DATA, END_STREAM, 1, "body")]);
    let body;
    assert.deepEqual(await serve([...bytes].map((byte) => Buffer.of(byte)), {}, (stream) => (body = stream.toArray())), { replies: [], streams: 1 });
    assert.equal(`${await body}`, "body");
  },

  async "a malformed request is reset, and the next is served"() {
    const malformed = [
      GET.slice(2), [...GET, ":path", "/again"], ["a", "b", ...GET], [...GET, ":status", "200"], [...GET, "Upper", "case"], [...GET, "te", "gzip"],
      [...GET, "transfer-encoding", "chunked"], [...GET, "content-length", "1"], [...GET, "content-length", "-0"], GET.with(7, "/a b"),
      GET.with(7, "http://elsewhere/"), GET.with(1, "GET / HTTP/1.1"), GET.with(5, "a/b"), GET.with(7, "/\r\n"), [...GET.with(1, "CONNECT"), ":protocol", "unasked"],
    ];
    for (const fields of malformed) assert.deepEqual(await send([request(1, fields), request(3)]), { replies: ["1 PROTOCOL_ERROR"], streams: 1 }, `${fields}`);
  },

  async "a body must keep to its length, its window and its end"() {
    const sized = request(1, [...GET, "content-length", "2"], 0);
    for (const body of ["a", "abc"]) assert.deepEqual((await send([sized, frame(DATA, END_STREAM, 1, body)])).replies, ["1 PROTOCOL_ERROR"]);
    assert.deepEqual((await send([request(1), frame(DATA, 0, 1, "a")])).replies, ["1 STREAM_CLOSED"]);
    const small = { settings: { initialWindowSize: 2 } };
    assert.deepEqual((await send([frame(SETTINGS, 1, 0), request(1, GET, 0), frame(DATA, 0, 1, "abc")], small)).replies, ["1 FLOW_CONTROL_ERROR"]);
  },

  async "a client refuses a pushed tunnel"() {
    const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => done() });
    const client = http2.connect("http://here", { createConnection: () => socket });
    client.request();
    const promise = (id, fields) => frame(PUSH_PROMISE, END_HEADERS, 1, `\0\0\0${String.fromCharCode(id)}${block(fields)}`);
    socket.push(Buffer.concat([frame(SETTINGS, 0, 0), promise(2, [":method", "CONNECT", ":authority", "here"]), promise(4, GET)]));
    assert.equal((await once(client, "stream"))[0].id, 4);
    client.destroy();
  },

  async "a fault in the framing ends the connection"() {
    const faults = [
      ["PROTOCOL_ERROR", frame(DATA, 0, 1, "a")],
      ["PROTOCOL_ERROR", request(2)],
      ["PROTOCOL_ERROR", frame(HEADERS, PADDED, 1, [9])],
      ["PROTOCOL_ERROR", frame(HEADERS, 0, 1), frame(PING, 0, 0, "12345678")],
      ["PROTOCOL_ERROR", frame(CONTINUATION, END_HEADERS, 1)],
      ["PROTOCOL_ERROR", frame(SETTINGS, 0, 0, [0, 5, 0, 0, 0, 1])],
      ["FRAME_SIZE_ERROR", frame(PING, 0, 0, "short")],
      ["FRAME_SIZE_ERROR", frame(DATA, 0, 1, Buffer.alloc(2 ** 14 + 1)).subarray(0, 9)],
      ["FLOW_CONTROL_ERROR", frame(WINDOW_UPDATE, 0, 0, [0x7f, 0xff, 0xff, 0xff])],
      ["COMPRESSION_ERROR", frame(HEADERS, END_HEADERS, 1, [0xff])],
      ["COMPRESSION_ERROR", frame(HEADERS, END_HEADERS, 1, [0, 1, 0x61])],
    ];
    for (const [code, ...frames] of faults) assert.deepEqual(await send(frames), { replies: [code], streams: 0 });
    assert.deepEqual(await serve([Buffer.from("GET / HTTP/1.1\r\n")]), { replies: ["PROTOCOL_ERROR"], streams: 0 });
  },

  async "floods end the connection"() {
    const floods = [
      [20, { streamResetBurst: 19, streamResetRate: 0 }, repeat(50, (id) => [request(id), frame(RST_STREAM, 0, id, [0, 0, 0, 8])])],
      [12, { maxSessionInvalidFrames: 10 }, repeat(50, (id) => [request(id), frame(DATA, 0, id, "a")])],
      [1, { maxSessionInvalidFrames: 10 }, [request(1, GET, 0), ...repeat(50, () => frame(DATA, 0, 1))]],
      [0, {}, [frame(HEADERS, 0, 1), ...repeat(200, () => frame(CONTINUATION, 0, 1))]],
      [0, {}, [frame(HEADERS, 0, 1), ...repeat(10, () => frame(CONTINUATION, 0, 1, Buffer.alloc(2 ** 14)))]],
      [0, {}, [frame(SETTINGS, 0, 0, Buffer.alloc(6 * 33))]],
      [0, {}, [Buffer.alloc(17 * 10_001, frame(PING, 0, 0, "12345678"))]],
      [0, { maxHeaderListPairs: 4, maxSessionRejectedStreams: 3 }, repeat(9, (id) => request(id, [...GET, "one", "more"]))],
    ];
    for (const [streams, options, frames] of floods) {
      const outcome = await send(frames, options);
      assert.deepEqual([outcome.replies.at(-1), outcome.streams], ["ENHANCE_YOUR_CALM", streams]);
    }
  },

  async "streams past a limit are turned away"() {
    assert.deepEqual(await send(repeat(3, request), { settings: { maxConcurrentStreams: 2 } }), { replies: ["5 REFUSED_STREAM"], streams: 2 });
    const unread = (stream) => stream.end(Buffer.alloc(600_000));
    assert.deepEqual(await serve([...START, ...repeat(3, request)], { maxSessionMemory: 1 }, unread), { replies: ["5 ENHANCE_YOUR_CALM"], streams: 2 });
    // One field enters the table, and then a byte stands for it each time.
    const bomb = frame(HEADERS, END_HEADERS, 1, `${block(GET)}\x40\x01a\x7e${"b".repeat(126)}${"\xbe".repeat(10_000)}`);
    assert.deepEqual(await send([bomb, frame(HEADERS, END_HEADERS, 3, `${block(GET)}\xbe`)]), { replies: ["1 ENHANCE_YOUR_CALM"], streams: 1 });
  },

  async "damage anywhere is an error of the session or a stream, and never escapes"() {
    const good = Buffer.concat([
      frame(SETTINGS, 0, 0, [0, 4, 0, 0, 0, 9]), frame(SETTINGS, 1, 0), request(1, GET, 0), frame(DATA, PADDED, 1, "\x01ab\0"), frame(WINDOW_UPDATE, 0, 1, [0, 0, 0, 1]),
      request(3), request(1, ["sum", "1"]), frame(PING, 0, 0, "12345678"), frame(RST_STREAM, 0, 3, [0, 0, 0, 8]), frame(GOAWAY, 0, 0, Buffer.alloc(8)),
    ]);
    const damaged = [...good].flatMap((byte, at) => [good.with(at, byte ^ 1), good.with(at, byte + 7)]);
    const outcomes = [];
    for (const bytes of damaged) outcomes.push(await serve([...START, Buffer.from(bytes)], {}, (stream) => stream.pipe(stream)));
    assert(outcomes.some(({ replies }) => replies.includes("COMPRESSION_ERROR")) && outcomes.some(({ streams }) => streams === 2));
  },

  async "a client limits what a server pushes"() {
    const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => done() });
    const client = http2.connect("http://here", { createConnection: () => socket, maxReservedRemoteStreams: 2 });
    const [pushes, stream] = [[], client.request()];
    client.on("stream", (pushed) => pushes.push(pushed.id));
    const promises = [2, 4, 6].map((id) => frame(5, END_HEADERS, 1, `\0\0\0${String.fromCharCode(id)}${block(GET)}`));
    socket.push(Buffer.concat([START[1], ...promises, request(1, [":status", "200", "content-length", "5"], 0), frame(DATA, END_STREAM, 1, "four")]));
    const [error] = await once(stream, "error");
    assert.deepEqual([pushes, error.message], [[2, 4], "Stream closed with error code NGHTTP2_PROTOCOL_ERROR"]);
    client.destroy();
  },
});
