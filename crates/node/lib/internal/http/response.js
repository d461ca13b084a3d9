// `http.ServerResponse`.

const { channel } = require("diagnostics_channel");
const { codedError, invalidValue, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { STATUS_CODES } = require("internal/http/constants");
const { invalidCharacter, isValidHeaderValue, linesOf, pairsOf, validateHeaderName } = require("internal/http/fields");
const { HEADERS, requireUnsent, storeHead } = require("internal/http/headers");
const { OutgoingMessage, attachSocket, emitClose, sendInterim } = require("internal/http/outgoing");

const creationChannel = channel("http.server.response.created");
/** The sockets that a server is reading requests from. */
const servedSockets = new WeakSet();
/** One link of a Link header: a reference in angle brackets, and then its parameters. */
const LINK = /^<[^>\r\n]*>(?:\s*;\s*[^;"\s=]+(?:=(?:"[^"]*"|[^;"\s]*))?)*$/;

function ServerResponse(request, options) {
  OutgoingMessage.call(this, options);
  this.req = request;
  this.sendDate = true;
  this._hasBody = request.method !== "HEAD";
  /** The client waits for "100 Continue", and has not had it. */
  this._expectsContinue = false;
  if (request.httpVersionMajor < 1 || request.httpVersionMinor < 1) {
    this.useChunkedEncodingByDefault = /\bchunked\b/i.test(request.headers?.te ?? "");
    this.shouldKeepAlive = false;
  }
  if (creationChannel.hasSubscribers) creationChannel.publish({ request, response: this });
}

const invalidStatus = (status) => codedError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${require("util").format("%s", status)}`);

/** The latest that was made. Most responses have the status of the one before. */
const latest = { status: 0, reason: "", line: "" };

function statusLine(status, reason) {
  if (status === latest.status && reason === latest.reason) return latest.line;
  if (!isValidHeaderValue(reason)) throw invalidCharacter("statusMessage");
  return Object.assign(latest, { status, reason, line: ["HTTP/1.1 ", status, " ", reason, "\r\n"].join("") }).line;
}

/** Headers given with the status replace earlier ones, but a name may come twice in a list. */
function mergeHeaders(response, headers) {
  const pairs = pairsOf(headers).filter(([name]) => name);
  if (!Array.isArray(headers)) return pairs.forEach(([name, value]) => response.setHeader(name, value));
  for (const [name] of pairs) response[HEADERS].table.delete(`${name}`.toLowerCase());
  return pairs.forEach(([name, value]) => response.appendHeader(name, value));
}

function toLinks(link) {
  const links = Array.isArray(link) ? link : [link];
  if (links.every((each) => typeof each === "string" && LINK.test(each))) return links.join(", ");
  throw invalidValue("hints", link, 'must be an array or string of format "</styles.css>; rel=preload; as=style"');
}

function onSocketClose() {
  if (this._httpMessage) emitClose(this._httpMessage);
}

extend(ServerResponse, OutgoingMessage, {
  statusCode: 200,
  statusMessage: undefined,

  writeHead(given, reason, headers) {
    requireUnsent(this, "write");
    const status = given | 0;
    if (status < 100 || status > 999) throw invalidStatus(given);
    if (typeof reason !== "string") [reason, headers] = [this.statusMessage || (STATUS_CODES[status] ?? "unknown"), headers ?? reason];
    this.statusCode = status;
    this.statusMessage = reason;
    const hasOwnHeaders = this[HEADERS].table !== null;
    if (headers && hasOwnHeaders) mergeHeaders(this, headers);
    const line = statusLine(status, `${reason}`);
    if (status < 200 || status === 204 || status === 304) this._hasBody = false;
    // The client may or may not go on to send the body that it announced.
    if (this._expectsContinue) this.shouldKeepAlive = false;
    storeHead(this, line, headers && !hasOwnHeaders ? pairsOf(headers) : undefined);
    return this;
  },

  _implicitHeader() {
    this.writeHead(this.statusCode);
  },

  writeInformation(status, headers, callback) {
    if (typeof headers === "function") [headers, callback] = [undefined, headers];
    requireUnsent(this, "write");
    if (validate.integer(status, "statusCode", 100, 199) === 101) throw invalidStatus(status);
    const lines = pairsOf(headers ?? {}).map(([name, value]) => (validateHeaderName(name), linesOf(name, value, this[HEADERS])));
    sendInterim(this, `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "unknown"}\r\n${lines.join("")}\r\n`, callback);
    if (status === 100) this._expectsContinue = false;
  },

  writeContinue(callback) {
    this.writeInformation(100, undefined, callback);
  },

  writeProcessing(callback) {
    this.writeInformation(102, undefined, callback);
  },

  writeEarlyHints(hints, callback) {
    const { link, ...others } = validate.object(hints, "hints");
    const links = toLinks(link ?? []);
    if (links !== "") this.writeInformation(103, { Link: links, ...others }, callback);
  },

  assignSocket(socket) {
    if (socket._httpMessage) throw codedError(Error, "ERR_HTTP_SOCKET_ASSIGNED", "ServerResponse has an already assigned socket");
    // A server's own connections tell their responses of a close, with no listener for each.
    if (!servedSockets.has(socket)) socket.on("close", onSocketClose);
    attachSocket(this, socket);
  },

  detachSocket(socket) {
    if (!servedSockets.has(socket)) socket.removeListener("close", onSocketClose);
    socket._httpMessage = this.socket = null;
  },
});

module.exports = { ServerResponse, servedSockets, toLinks };
