// A connection through a proxy, by `CONNECT`.

const { codedError, invalidValue } = require("internal/errors");
const { authorizationFor } = require("internal/http/proxy");
const { isIP } = require("internal/net/options");

/** Calls back with an error, or with a socket that reaches the destination. It gives the request to the proxy. */
function tunnel(proxy, { host, port, timeout, lookup, localAddress, family }, callback) {
  if (/[^\x21-\x7e]/.test(`${host}${port}`)) throw invalidValue("options.host", `${host}:${port}`, "cannot be sent to a proxy");
  const authority = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const failure = (why, details) => codedError(Error, "ERR_PROXY_TUNNEL", `Failed to establish tunnel to ${authority} via ${proxy.origin}: ${why}`, details);
  const headers = { Host: authority, "Proxy-Connection": "keep-alive", ...(proxy.auth && { "Proxy-Authorization": authorizationFor(proxy) }) };
  // The destination's certificates and checks are not for the proxy.
  const options = { host: proxy.host, port: proxy.port, method: "CONNECT", path: authority, headers, agent: false, timeout, lookup, localAddress, family };
  const request = require(proxy.isSecure ? "https" : "http").request({ ...options, servername: isIP(proxy.host) ? "" : proxy.host });
  request.on("error", callback);
  request.on("timeout", () => request.destroy(failure(`it timed out after ${timeout}ms`, { proxyTunnelTimeout: timeout })));
  request.on("connect", ({ httpVersion, statusCode, statusMessage }, socket, early) => {
    if (statusCode < 200 || statusCode > 299) {
      socket.destroy();
      return callback(failure(`HTTP/${httpVersion} ${statusCode} ${statusMessage}`, { statusCode }));
    }
    if (early.length > 0) socket.unshift(early);
    return callback(null, socket.setTimeout(0));
  });
  return request.end();
}

module.exports = { tunnel };
