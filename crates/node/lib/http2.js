// <https://nodejs.org/api/http2.html>. It loads, and every call throws.

const { absent } = require("internal/absent");
const { Readable, Stream } = require("stream");

const toName = (text) => text.replace(":", "").replaceAll("-", "_").toUpperCase();
const HEADERS = `:authority :method :path :protocol :scheme :status accept accept-encoding authorization cache-control connection content-encoding
  content-length content-type cookie date host location set-cookie te transfer-encoding upgrade user-agent`;
const ERRORS = `NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT STREAM_CLOSED FRAME_SIZE_ERROR REFUSED_STREAM CANCEL
  COMPRESSION_ERROR CONNECT_ERROR ENHANCE_YOUR_CALM INADEQUATE_SECURITY HTTP_1_1_REQUIRED`;
const { METHODS, STATUS_CODES } = require("internal/http/constants");

module.exports = {
  ...absent("HTTP/2", "Http2ServerRequest", Readable),
  ...absent("HTTP/2", "Http2ServerResponse", Stream),
  ...absent("HTTP/2", "connect createSecureServer createServer getDefaultSettings getPackedSettings getUnpackedSettings performServerHandshake"),
  constants: Object.fromEntries([
    ...HEADERS.split(/\s+/).map((header) => [`HTTP2_HEADER_${toName(header)}`, header]),
    ...ERRORS.split(/\s+/).map((name, code) => [`NGHTTP2_${name}`, code]),
    ...[...METHODS].map((method) => [`HTTP2_METHOD_${toName(method)}`, method]),
    ...Object.entries(STATUS_CODES).map(([code, text]) => [`HTTP_STATUS_${toName(text).replace(/\W/g, "_")}`, Number(code)]),
  ]),
  sensitiveHeaders: Symbol("sensitiveHeaders"),
};
