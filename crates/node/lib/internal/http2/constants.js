// `http2.constants`.

const { STATUS_CODES } = require("internal/http/constants");
const { BASE_FRAME_SIZE, Code, DEFAULT_WEIGHT, Flag, MAX_FRAME_SIZE, MAX_WINDOW, Padding, StreamPhase } = require("internal/http2/protocol");
const { SessionType } = require("internal/http2/session");
const { Id, getDefaultSettings } = require("internal/http2/settings");

const HEADERS = `:authority :method :path :protocol :scheme :status accept accept-charset accept-encoding accept-language accept-ranges
  access-control-allow-credentials access-control-allow-headers access-control-allow-methods access-control-allow-origin
  access-control-expose-headers access-control-max-age access-control-request-headers access-control-request-method age allow alt-svc
  authorization cache-control connection content-disposition content-encoding content-language content-length content-location
  content-md5 content-range content-security-policy content-type cookie date dnt early-data etag expect expect-ct expires forwarded from
  host http2-settings if-match if-modified-since if-none-match if-range if-unmodified-since keep-alive last-modified link location
  max-forwards origin prefer priority proxy-authenticate proxy-authorization proxy-connection purpose range referer refresh retry-after
  server set-cookie strict-transport-security te timing-allow-origin tk trailer transfer-encoding upgrade upgrade-insecure-requests
  user-agent vary via warning www-authenticate x-content-type-options x-forwarded-for x-frame-options x-xss-protection`.split(/\s+/);

const METHODS = `ACL BASELINE-CONTROL BIND CHECKIN CHECKOUT CONNECT COPY DELETE GET HEAD LABEL LINK LOCK MERGE MKACTIVITY MKCALENDAR MKCOL
  MKREDIRECTREF MKWORKSPACE MOVE OPTIONS ORDERPATCH PATCH POST PRI PROPFIND PROPPATCH PUT REBIND REPORT SEARCH TRACE UNBIND UNCHECKOUT
  UNLINK UNLOCK UPDATE UPDATEREDIRECTREF VERSION-CONTROL`.split(/\s+/);

const toName = (text) => text.replace(/^:|^I'm a /, "").replace(/(?<=[a-z])(?=[A-Z])|\W/g, "_").toUpperCase();
const prefixed = (prefix, entries) => Object.fromEntries(entries.map(([name, value]) => [prefix + toName(name), value]));

module.exports = {
  NGHTTP2_ERR_FRAME_SIZE_ERROR: -522,
  NGHTTP2_DEFAULT_WEIGHT: DEFAULT_WEIGHT,
  MAX_MAX_FRAME_SIZE: MAX_FRAME_SIZE,
  MIN_MAX_FRAME_SIZE: BASE_FRAME_SIZE,
  MAX_INITIAL_WINDOW_SIZE: MAX_WINDOW,
  ...prefixed("NGHTTP2_", Object.entries(Code)),
  ...prefixed("NGHTTP2_FLAG_", Object.entries(Flag)),
  ...prefixed("NGHTTP2_SESSION_", Object.entries(SessionType)),
  ...prefixed("NGHTTP2_SETTINGS_", Object.entries(Id)),
  ...prefixed("NGHTTP2_STREAM_STATE_", Object.entries(StreamPhase)),
  ...prefixed("DEFAULT_SETTINGS_", Object.keys(Id).map((name) => [name, Number(getDefaultSettings()[name])])),
  ...prefixed("PADDING_STRATEGY_", Object.entries({ ...Padding, CALLBACK: Padding.ALIGNED })),
  ...prefixed("HTTP2_HEADER_", HEADERS.map((header) => [header, header])),
  ...prefixed("HTTP2_METHOD_", METHODS.map((method) => [method, method])),
  ...prefixed("HTTP_STATUS_", Object.entries(STATUS_CODES).map(([code, text]) => [text, Number(code)])),
};
