// <https://nodejs.org/api/https.html>

const ClientRequest = require("internal/http/client");
const { followEnvironment } = require("internal/http/proxy");
const { GLOBAL_AGENT_OPTIONS } = require("internal/http/settings");
const Agent = require("internal/https/agent");
const Server = require("internal/https/server");

function request(input, options, callback) {
  if (typeof input === "function") [input, callback] = [undefined, input];
  if (typeof options === "function") [options, callback] = [undefined, options];
  return new ClientRequest(input, { ...options, _defaultAgent: module.exports.globalAgent }, callback);
}

module.exports = {
  Agent,
  Server,
  createServer: (options, listener) => new Server(options, listener),
  get: (input, options, callback) => request(input, options, callback).end(),
  globalAgent: followEnvironment(new Agent(GLOBAL_AGENT_OPTIONS)),
  request,
};
