// The numbers of HTTP/2: <https://www.rfc-editor.org/rfc/rfc9113>.

const Frame = {
  DATA: 0, HEADERS: 1, PRIORITY: 2, RST_STREAM: 3, SETTINGS: 4, PUSH_PROMISE: 5, PING: 6, GOAWAY: 7, WINDOW_UPDATE: 8, CONTINUATION: 9,
  ALTSVC: 10, ORIGIN: 12,
};

const Flag = { NONE: 0, END_STREAM: 1, END_HEADERS: 4, ACK: 1, PADDED: 8, PRIORITY: 32 };

/** Why a stream or a connection ends. */
const Code = {
  NO_ERROR: 0, PROTOCOL_ERROR: 1, INTERNAL_ERROR: 2, FLOW_CONTROL_ERROR: 3, SETTINGS_TIMEOUT: 4, STREAM_CLOSED: 5, FRAME_SIZE_ERROR: 6,
  REFUSED_STREAM: 7, CANCEL: 8, COMPRESSION_ERROR: 9, CONNECT_ERROR: 10, ENHANCE_YOUR_CALM: 11, INADEQUATE_SECURITY: 12, HTTP_1_1_REQUIRED: 13,
};

const StreamPhase = { IDLE: 1, OPEN: 2, RESERVED_LOCAL: 3, RESERVED_REMOTE: 4, HALF_CLOSED_LOCAL: 5, HALF_CLOSED_REMOTE: 6, CLOSED: 7 };

const Padding = { NONE: 0, ALIGNED: 1, MAX: 2 };

/** Fields that describe an HTTP/1 connection, and make an HTTP/2 message malformed. */
const CONNECTION_FIELDS = new Set(["connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade"]);

/** Ends the connection. `code` goes to the peer, and `cause`, or else an error with the message, to the program. */
class Violation extends Error {
  constructor(code, detail, cause = undefined) {
    super(detail, { cause });
    this.code = code;
  }
}

module.exports = {
  CONNECTION_FIELDS, Code, Flag, Frame, Padding, StreamPhase, Violation,
  /** A client's first bytes. */
  PREFACE: "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
  FRAME_HEAD_SIZE: 9,
  /** Every peer takes a payload of this size. */
  BASE_FRAME_SIZE: 2 ** 14,
  MAX_FRAME_SIZE: 2 ** 24 - 1,
  INITIAL_WINDOW: 2 ** 16 - 1,
  MAX_WINDOW: 2 ** 31 - 1,
  MAX_STREAM_ID: 2 ** 31 - 1,
  MAX_UINT32: 2 ** 32 - 1,
  PING_SIZE: 8,
  /** A dependency and a weight, which no longer mean anything. */
  PRIORITY_SIZE: 5,
  /** What every stream has, now that the protocol has given up priorities. */
  DEFAULT_WEIGHT: 16,
};
