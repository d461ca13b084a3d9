// <https://nodejs.org/api/tls.html>

const { SUITES } = require("internal/tls/algorithms");
const { SecureContext, createSecureContext } = require("internal/tls/context");
const { checkServerIdentity } = require("internal/tls/identity");
const { convertALPNProtocols } = require("internal/tls/protocols");
const { Server } = require("internal/tls/server");
const { TLSSocket, connect } = require("internal/tls/socket");
const { bundledTexts, getCACertificates, setDefaultCACertificates } = require("internal/tls/trust");

module.exports = {
  /** No renegotiation is ever allowed, which is within any limit. */
  CLIENT_RENEG_LIMIT: 3,
  CLIENT_RENEG_WINDOW: 600,
  SecureContext,
  Server,
  TLSSocket,
  checkServerIdentity,
  connect,
  convertALPNProtocols,
  createSecureContext,
  createServer: (options, listener) => new Server(options, listener),
  getCACertificates,
  getCertificateCompressionAlgorithms: () => [],
  getCiphers: () => SUITES.map((suite) => suite.name.toLowerCase()).sort(),
  setDefaultCACertificates,
};
Object.defineProperties(module.exports, Object.getOwnPropertyDescriptors(require("internal/tls/defaults")));
Object.defineProperty(module.exports, "rootCertificates", { get: bundledTexts, enumerable: true });
