// <https://nodejs.org/api/tls.html>. It loads, and every call throws.

const { absent } = require("internal/absent");
const net = require("net");

module.exports = {
  ...absent("TLS", "Server", net.Server),
  ...absent("TLS", "TLSSocket", net.Socket),
  ...absent("TLS", "SecureContext checkServerIdentity connect createSecureContext createServer getCACertificates setDefaultCACertificates"),
  DEFAULT_MAX_VERSION: "TLSv1.3",
  DEFAULT_MIN_VERSION: "TLSv1.2",
  getCiphers: () => [],
  rootCertificates: Object.freeze([]),
};
