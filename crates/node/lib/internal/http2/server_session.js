// `ServerHttp2Session`.

const { Buffer } = require("buffer");
const { invalidType, outOfRange, validate } = require("internal/errors");
const { invalidCharacter } = require("internal/http/fields");
const errors = require("internal/http2/errors");
const { toObject } = require("internal/http2/headers");
const { BASE_FRAME_SIZE, Flag, Frame, MAX_UINT32 } = require("internal/http2/protocol");
const { ServerHttp2Stream } = require("internal/http2/server_stream");
const { Http2Session, STATE, SessionState, liveState } = require("internal/http2/session");
const { STATE: STREAM_STATE } = require("internal/http2/stream");
const { URL } = require("internal/url/url");

/** An origin in a frame has its length before it, in two bytes. */
const COUNT_SIZE = 2;
const MAX_TEXT_LENGTH = BASE_FRAME_SIZE - COUNT_SIZE;
const ALTERNATIVE = /^[\t\x20-\x7e\x80-\xff]*$/;

class ServerSessionState extends SessionState {
  server = undefined;

  onStream(exchange, head, flags) {
    const [stream, headers] = [new ServerHttp2Stream(this, exchange), toObject(head)];
    stream[STREAM_STATE].begin(headers, (flags & Flag.END_STREAM) !== 0);
    this.touch();
    this.session.emit("stream", stream, headers, flags, head.fields);
  }
}

function counted(text) {
  const bytes = Buffer.alloc(COUNT_SIZE + text.length);
  bytes.write(text, bytes.writeUInt16BE(text.length), "latin1");
  return bytes;
}

/** From a URL, its text, or anything else with an `origin`. */
const originOf = (value) => (typeof value === "string" ? new URL(value).origin : value?.origin);
const isOpaque = (origin) => origin === "null" || origin === "";

/** The payload of an ORIGIN frame. */
function packOrigins(given) {
  const origins = given.map((value) => validate.string(originOf(value) ?? value, "origin"));
  if (origins.some(isOpaque)) throw errors.invalidOrigin();
  if (origins.reduce((length, origin) => length + COUNT_SIZE + origin.length, 0) > BASE_FRAME_SIZE) throw errors.originLength(MAX_TEXT_LENGTH);
  return Buffer.concat(origins.map(counted));
}

class ServerHttp2Session extends Http2Session {
  constructor(options, socket, server) {
    super();
    this[STATE] = Object.assign(new ServerSessionState(this, true, options, socket), { server });
    this[STATE].start();
  }

  get server() {
    return this[STATE].server;
  }

  altsvc(alt, originOrStream) {
    const { connection } = liveState(this);
    if (!ALTERNATIVE.test(validate.string(alt, "alt"))) throw invalidCharacter("alt");
    const isStream = typeof originOrStream === "number";
    if (isStream && !(originOrStream >>> 0 === originOrStream && originOrStream > 0)) throw outOfRange("originOrStream", `> 0 && < ${MAX_UINT32 + 1}`, originOrStream);
    const origin = isStream ? "" : originOf(originOrStream);
    if (typeof origin !== "string") throw invalidType("originOrStream", "of type string or number, or an instance of URL or Object", originOrStream);
    if (!isStream && isOpaque(origin)) throw errors.altsvcOrigin();
    if (alt.length + origin.length > MAX_TEXT_LENGTH) throw errors.altsvcLength(MAX_TEXT_LENGTH);
    connection.send(Frame.ALTSVC, Flag.NONE, isStream ? originOrStream : 0, [], Buffer.concat([counted(origin), Buffer.from(alt, "latin1")]));
  }

  origin(...origins) {
    const { connection } = liveState(this);
    if (origins.length > 0) connection.send(Frame.ORIGIN, Flag.NONE, 0, [], packOrigins(origins));
  }
}

module.exports = { ServerHttp2Session, packOrigins };
