// A peer's frames for an HTTP/2 server or client, whose program answers, pushes, reads and cancels at random.
//
// The session and all of its streams must close, with no error but HTTP/2's own. No malformed field may reach the program, no body
// may be longer than it was declared, and the output must be whole frames.

const assert = require("node:assert/strict");
const http2 = require("node:http2");
const { Duplex } = require("node:stream");
const { setImmediate: turn } = require("node:timers/promises");
const { HEAD_SIZE, PREFACE, Peer, damageFrame } = require("./http2_peer.js");

const MAX_PAYLOAD_SIZE = 2 ** 14;
const BODIES = [0, 5, 20_000, 70_000].map((size) => Buffer.alloc(size));
const REQUEST_IDS = [1, 3, 5];
const LIMITS = [
  {}, {}, { paddingStrategy: http2.constants.PADDING_STRATEGY_MAX }, { maxHeaderListPairs: 5 }, { maxSessionInvalidFrames: 1 },
  { maxReservedRemoteStreams: 1, peerMaxConcurrentStreams: 1 }, { settings: { initialWindowSize: 6, maxConcurrentStreams: 2, headerTableSize: 64 } },
];

const checkError = (error) => assert.match(`${error.code}`, /^ERR_HTTP2_/, error);
const closing = (emitter) => new Promise((resolve) => emitter.on("error", checkError).on("close", resolve));

function checkFields(rawHeaders) {
  rawHeaders.forEach((text, index) => assert.match(text, index % 2 === 0 ? /^:?[^\0- A-Z:]+$/ : /^[^\0\r\n]*$/));
}

function checkOutput(bytes) {
  let start = 0;
  for (; start < bytes.length; start += HEAD_SIZE + bytes.readUIntBE(start, 3)) assert(bytes.readUIntBE(start, 3) <= MAX_PAYLOAD_SIZE);
  assert.equal(start, bytes.length);
}

/** The program at the end that is being tested. */
class Program {
  #random;
  /** A promise for the closing of each stream. */
  closings = [];
  messageCount = 0;

  constructor(random) {
    this.#random = random;
  }

  follow(stream) {
    this.closings.push(closing(stream));
    for (const event of ["response", "push"]) stream.on(event, (headers, flags, rawHeaders) => this.#read(stream, headers, rawHeaders));
    return stream.on("trailers", (headers, flags, rawHeaders) => checkFields(rawHeaders));
  }

  #read(stream, headers, rawHeaders) {
    this.messageCount++;
    checkFields(rawHeaders);
    if (this.#random.oneIn(10)) return void stream.close(this.#random.pick([0, 8]));
    const declared = headers[":method"] === "CONNECT" ? NaN : Number(headers["content-length"]);
    let length = 0;
    stream.on("data", (chunk) => assert(!((length += chunk.length) > declared), "a body is longer than it was declared"));
  }

  #write(stream) {
    if (!stream.writable) return;
    stream.write(this.#random.pick(BODIES));
    if (!this.#random.oneIn(4)) stream.end();
  }

  #respond(stream) {
    if (stream.closed || stream.destroyed) return;
    stream.respond({}, { waitForTrailers: this.#random.oneIn(3) });
    this.#write(stream);
  }

  serve(socket, options) {
    return http2.performServerHandshake(socket, options).on("stream", (stream, headers, flags, rawHeaders) => {
      this.#read(this.follow(stream), headers, rawHeaders);
      if (stream.pushAllowed && this.#random.oneIn(6)) stream.pushStream({}, (error, pushed) => (error ? checkError(error) : this.#respond(this.follow(pushed))));
      this.#random.pick([setImmediate, process.nextTick])(() => this.#respond(stream));
    });
  }

  ask(socket, options) {
    const session = http2.connect("http://here", { ...options, createConnection: () => socket });
    REQUEST_IDS.forEach(() => this.#write(this.follow(session.request({ ":method": this.#random.pick(["GET", "POST", "HEAD"]) }))));
    return session.on("stream", (stream, headers, flags, rawHeaders) => (checkFields(rawHeaders), this.follow(stream)));
  }
}

module.exports = async function tryHttp2(random) {
  const [isServer, isSlow, program, output] = [random.oneIn(2), random.oneIn(3), new Program(random), []];
  const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => (output.push(chunk), isSlow ? setImmediate(done) : done()) });
  const session = program[isServer ? "serve" : "ask"](socket, random.pick(LIMITS));
  const closed = closing(session);
  const frames = new Peer(random, isServer ? undefined : REQUEST_IDS).converse().map((bytes) => (random.oneIn(30) ? damageFrame(random, bytes) : bytes));
  const bytes = Buffer.concat(isServer ? [PREFACE, ...frames] : frames);
  for (const chunk of random.split(random.oneIn(6) ? random.damage(bytes) : bytes, 12)) {
    socket.push(chunk);
    if (random.oneIn(2)) await turn();
    if (random.oneIn(60)) session.close();
  }
  await turn();
  const outcome = session.destroyed ? "ended" : "survived";
  socket.push(null);
  await closed;
  await Promise.all(program.closings);
  checkOutput(Buffer.concat(output).subarray(isServer ? 0 : PREFACE.length));
  return `${isServer ? "server" : "client"} ${outcome}${program.messageCount === 0 ? " with no message" : ""}`;
};
