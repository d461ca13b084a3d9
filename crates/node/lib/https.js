// <https://nodejs.org/api/https.html>. An agent can be made, as packages do when they load, but it cannot connect.

const { absent } = require("internal/absent");
const { extend } = require("internal/extend");
const HttpAgent = require("internal/http/agent");

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  HttpAgent.call(this, options);
  this.defaultPort = 443;
  this.protocol = "https:";
}

extend(Agent, HttpAgent, absent("TLS", "createConnection"));

module.exports = {
  ...absent("HTTPS", "Server", require("tls").Server),
  ...absent("HTTPS", "createServer get request"),
  Agent,
  globalAgent: new Agent({ keepAlive: true, timeout: 5000 }),
};
