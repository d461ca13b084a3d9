// <https://nodejs.org/api/http.html>

const Agent = require("internal/http/agent");
const ClientRequest = require("internal/http/client");
const { MAX_HEADER_SIZE, METHODS, STATUS_CODES } = require("internal/http/constants");
const { IncomingMessage } = require("internal/http/incoming");
const { OutgoingMessage, validateHeaderName, validateHeaderValue } = require("internal/http/outgoing");
const ServerResponse = require("internal/http/response");
const Server = require("internal/http/server");

const request = (input, options, callback) => new ClientRequest(input, options, callback);

module.exports = {
  METHODS: [...METHODS],
  STATUS_CODES,
  Agent,
  ClientRequest,
  IncomingMessage,
  OutgoingMessage,
  Server,
  ServerResponse,
  createServer: (options, listener) => new Server(options, listener),
  get: (input, options, callback) => request(input, options, callback).end(),
  globalAgent: new Agent({ keepAlive: true, timeout: 5000 }),
  maxHeaderSize: MAX_HEADER_SIZE,
  request,
  validateHeaderName,
  validateHeaderValue,
};
