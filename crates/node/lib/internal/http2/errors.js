// The errors of `node:http2`, with Node's codes.

const { codedError } = require("internal/errors");
const { Code } = require("internal/http2/protocol");

const define = (Type, code, message) => (...details) => codedError(Type, `ERR_HTTP2_${code}`, typeof message === "string" ? message : message(...details));

function nameOf(code) {
  const name = Object.keys(Code).find((key) => Code[key] === code);
  return name === undefined ? code : `NGHTTP2_${name}`;
}

/** Node passes on the numbers and the words of its HTTP/2 library, and programs test both. */
const libraryError = (errno, message) => codedError(Error, "ERR_HTTP2_ERROR", message, { errno });

module.exports = {
  protocol: (code) => (code === Code.ENHANCE_YOUR_CALM
    ? libraryError(-904, "Flooding was detected in this HTTP/2 session, and it must be closed")
    : libraryError(-505, "Protocol error")),
  badPreface: () => libraryError(-903, "Received bad client magic byte string"),
  canceled(cause) {
    const message = `The pending stream has been canceled${typeof cause?.message === "string" ? ` (caused by: ${cause.message})` : ""}`;
    return codedError(Error, "ERR_HTTP2_STREAM_CANCEL", message, cause && { cause });
  },
  invalidSetting: (Type, name, value) => codedError(Type, "ERR_HTTP2_INVALID_SETTING_VALUE", `Invalid value for setting "${name}": ${String(value)}`, { actual: value }),

  altsvcLength: define(TypeError, "ALTSVC_LENGTH", (most) => `HTTP/2 ALTSVC frames are limited to ${most} bytes`),
  altsvcOrigin: define(TypeError, "ALTSVC_INVALID_ORIGIN", "HTTP/2 ALTSVC frames require a valid origin"),
  connectAuthority: define(Error, "CONNECT_AUTHORITY", ":authority header is required for CONNECT requests"),
  connectPath: define(Error, "CONNECT_PATH", "The :path header is forbidden for CONNECT requests"),
  connectScheme: define(Error, "CONNECT_SCHEME", "The :scheme header is forbidden for CONNECT requests"),
  connectionHeader: define(TypeError, "INVALID_CONNECTION_HEADERS", (name) => `HTTP/1 Connection specific headers are forbidden: "${name}"`),
  goneAway: define(Error, "GOAWAY_SESSION", "New streams cannot be created after receiving a GOAWAY"),
  headerValue: define(TypeError, "INVALID_HEADER_VALUE", (name, value) => `Invalid value "${value}" for header "${name}"`),
  headersAfterRespond: define(Error, "HEADERS_AFTER_RESPOND", "Cannot specify additional headers after response initiated"),
  headersSent: define(Error, "HEADERS_SENT", "Response has already been initiated."),
  infoStatus: define(RangeError, "INVALID_INFO_STATUS", (status) => `Invalid informational status code: ${status}`),
  infoStatusNotAllowed: define(RangeError, "INFO_STATUS_NOT_ALLOWED", "Informational status codes cannot be used"),
  invalidOrigin: define(TypeError, "INVALID_ORIGIN", "HTTP/2 ORIGIN frames require a valid origin"),
  invalidSession: define(Error, "INVALID_SESSION", "The session has been destroyed"),
  invalidStatus: define(RangeError, "STATUS_INVALID", (status) => `Invalid status code: ${status}`),
  invalidStream: define(Error, "INVALID_STREAM", "The stream has been destroyed"),
  nestedPush: define(Error, "NESTED_PUSH", "A push stream cannot initiate another push stream."),
  originLength: define(TypeError, "ORIGIN_LENGTH", (most) => `HTTP/2 ORIGIN frames are limited to ${most} bytes`),
  outOfStreams: define(Error, "OUT_OF_STREAMS", "No stream ID is available because maximum stream ID has been reached"),
  packedSettingsLength: define(RangeError, "INVALID_PACKED_SETTINGS_LENGTH", "Packed settings length must be a multiple of six"),
  payloadForbidden: define(Error, "PAYLOAD_FORBIDDEN", (status) => `Responses with ${status} status must not have a payload`),
  pingCanceled: define(Error, "PING_CANCEL", "HTTP2 ping cancelled"),
  pingLength: define(RangeError, "PING_LENGTH", "HTTP2 ping payload must be 8 bytes"),
  pseudoHeader: define(TypeError, "INVALID_PSEUDOHEADER", (name) => `"${name}" is an invalid pseudoheader or is used incorrectly`),
  pseudoHeaderNotAllowed: define(TypeError, "PSEUDOHEADER_NOT_ALLOWED", "Cannot set HTTP/2 pseudo-headers"),
  pushDisabled: define(Error, "PUSH_DISABLED", "HTTP/2 client has disabled push streams"),
  sendDirectory: define(Error, "SEND_FILE", "Directories cannot be sent"),
  sendUnseekable: define(Error, "SEND_FILE_NOSEEK", "Offset or length can only be specified for regular files"),
  sessionError: define(Error, "SESSION_ERROR", (code) => `Session closed with error code ${code}`),
  singleValue: define(TypeError, "HEADER_SINGLE_VALUE", (name) => `Header field "${name}" must only have a single value`),
  socketBound: define(Error, "SOCKET_BOUND", "The socket is already bound to an Http2Session"),
  socketManipulation: define(Error, "NO_SOCKET_MANIPULATION", "HTTP/2 sockets should not be directly manipulated (e.g. read and written)"),
  socketUnbound: define(Error, "SOCKET_UNBOUND", "The socket has been disconnected from the Http2Session"),
  streamError: define(Error, "STREAM_ERROR", (code) => `Stream closed with error code ${nameOf(code)}`),
  switchingProtocols: define(Error, "STATUS_101", "HTTP status code 101 (Switching Protocols) is forbidden in HTTP/2"),
  tooManyCustomSettings: define(Error, "TOO_MANY_CUSTOM_SETTINGS", "Number of custom settings exceeds MAX_ADDITIONAL_SETTINGS"),
  tooManyInvalidFrames: define(Error, "TOO_MANY_INVALID_FRAMES", "Too many invalid HTTP/2 frames"),
  tooManyOrigins: define(Error, "TOO_MANY_ORIGINS", (most) => `The server sent more ORIGIN frames than the allowed number of ${most}`),
  tooManyPendingSettings: define(Error, "MAX_PENDING_SETTINGS_ACK", "Maximum number of pending settings acknowledgements"),
  trailersNotReady: define(Error, "TRAILERS_NOT_READY", "Trailing headers cannot be sent until after the wantTrailers event is emitted"),
  trailersSent: define(Error, "TRAILERS_ALREADY_SENT", "Trailing headers have already been sent"),
  unsupportedProtocol: define(Error, "UNSUPPORTED_PROTOCOL", (protocol) => `protocol "${protocol}" is unsupported.`),
};
