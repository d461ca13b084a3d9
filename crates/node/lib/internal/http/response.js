// `http.ServerResponse`.

const { codedError, validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { STATUS_CODES } = require("internal/http/constants");
const outgoing = require("internal/http/outgoing");

function ServerResponse(request, options) {
  outgoing.OutgoingMessage.call(this, options);
  this.req = request;
  this.sendDate = true;
  this._hasBody = request.method !== "HEAD";
  this._keepAliveTimeout = 0;
  this._expectsContinue = false;
  if (request.httpVersionMinor === 0) this.useChunkedEncodingByDefault = false;
}

function writeInterim(response, status, fields, callback) {
  response.socket?.write(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${outgoing.serialize(fields)}\r\n`, "latin1", callback);
}

extend(ServerResponse, outgoing.OutgoingMessage, {
  statusCode: 200,
  statusMessage: undefined,

  writeHead(status, reason, headers) {
    outgoing.requireUnsent(this, "write");
    if (!((status | 0) >= 100 && (status | 0) <= 999)) throw codedError(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${status}`);
    this.statusCode = status |= 0;
    if (typeof reason !== "string") [reason, headers] = [this.statusMessage || (STATUS_CODES[status] ?? "unknown"), headers ?? reason];
    this.statusMessage = outgoing.validateText(`${reason}`, "statusMessage");
    outgoing.mergeHeaders(this, headers);
    if (status < 200 || status === 204 || status === 304) this._hasBody = false;
    // The client may or may not go on to send the body that it announced.
    if (this._expectsContinue) this.shouldKeepAlive = false;
    outgoing.storeHead(this, `HTTP/1.1 ${status} ${this.statusMessage}`, Math.floor(this._keepAliveTimeout / 1000));
    return this;
  },

  _implicitHeader() {
    this.writeHead(this.statusCode);
  },

  writeContinue(callback) {
    this._expectsContinue = false;
    writeInterim(this, 100, [], callback);
  },

  writeProcessing(callback) {
    writeInterim(this, 102, [], callback);
  },

  writeEarlyHints(hints, callback) {
    writeInterim(this, 103, outgoing.fieldsOf(outgoing.pairsOf(validate.object(hints, "hints"))), callback);
  },

  assignSocket(socket) {
    outgoing.attachSocket(this, socket);
  },

  detachSocket(socket) {
    socket._httpMessage = this.socket = null;
  },
});

module.exports = ServerResponse;
