// `https.Server`: the HTTP server's state and methods, on a TLS server.

const { validate } = require("internal/errors");
const { extend } = require("internal/extend");
const { METHODS, serve, setUp } = require("internal/http/server");
const tls = require("tls");

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === "function") [options, listener] = [{}, options];
  options = validate.object(options ?? {}, "options");
  const protocols = options.ALPNProtocols || options.ALPNCallback ? undefined : { ALPNProtocols: ["http/1.1"] };
  tls.Server.call(this, { noDelay: true, ...options, ...protocols }, serve);
  setUp(this, options, listener);
  this.on("tlsClientError", (error, socket) => this.emit("clientError", error, socket));
}

extend(Server, tls.Server, METHODS);

module.exports = Server;
