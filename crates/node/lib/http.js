// <https://nodejs.org/api/http.html>

const { validate } = require("internal/errors");
const Agent = require("internal/http/agent");
const ClientRequest = require("internal/http/client");
const { METHODS, STATUS_CODES } = require("internal/http/constants");
const { isValidHeaderName, isValidHeaderValue, validateHeaderName, validateHeaderValue } = require("internal/http/fields");
const { IncomingMessage } = require("internal/http/incoming");
const { OutgoingMessage } = require("internal/http/outgoing");
const { followEnvironment } = require("internal/http/proxy");
const { ServerResponse } = require("internal/http/response");
const { Server } = require("internal/http/server");
const { GLOBAL_AGENT_OPTIONS, defaultMaxHeaderSize } = require("internal/http/settings");

const request = (input, options, callback) => new ClientRequest(input, options, callback);

/** Gives a function that puts the previous agents back. */
function setGlobalProxyFromEnv(proxyEnv = process.env) {
  const [modules, options] = [[module.exports, require("https")], { ...GLOBAL_AGENT_OPTIONS, proxyEnv: validate.object(proxyEnv, "proxyEnv") }];
  const install = (agents) => modules.forEach((owner, index) => (owner.globalAgent = agents[index]));
  const previous = modules.map((owner) => owner.globalAgent);
  install(modules.map((owner) => new owner.Agent(options)));
  const restoreFetch = require("internal/http/proxy").useProxiesForFetch(proxyEnv);
  return () => (install(previous), restoreFetch());
}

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
  globalAgent: followEnvironment(new Agent(GLOBAL_AGENT_OPTIONS)),
  isValidHeaderName,
  isValidHeaderValue,
  get maxHeaderSize() {
    return defaultMaxHeaderSize();
  },
  request,
  setGlobalProxyFromEnv,
  /** No parser is ever kept idle, which is within any limit. */
  setMaxIdleHTTPParsers: (most) => void validate.integer(most, "max", 1),
  validateHeaderName,
  validateHeaderValue,
};
for (const [name, id] of [["WebSocket", "websocket/socket"], ["CloseEvent", "websocket/events"], ["MessageEvent", "events/message"]]) {
  require("internal/lazy").defineLazily(module.exports, name, () => require(`internal/${id}`)[name]);
}
