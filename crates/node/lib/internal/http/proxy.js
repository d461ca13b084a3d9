// An agent's `proxyEnv`: which requests go through a proxy, and how they change for it.

const { Buffer } = require("buffer");
const { codedError, unsupported } = require("internal/errors");
const { isIP } = require("internal/net/options");

/** An agent's method that may redirect a new request, by changing it and the options of its connection. */
const ROUTE = Symbol("route");

/** Gives `undefined` if the variables name no proxy. */
function proxyFrom(variables) {
  const text = variables.http_proxy || variables.HTTP_PROXY;
  if (!text) return undefined;
  const url = /[\r\n]/.test(text) ? null : require("url").URL.parse(text);
  // The text may hold a password, so the message leaves it out.
  if (url === null) throw codedError(Error, "ERR_PROXY_INVALID_CONFIG", "The proxy's address in HTTP_PROXY is not a valid URL");
  if (url.protocol !== "http:") throw unsupported(`proxies that are reached by ${url.protocol}`);
  const { hostname, port = 80, auth } = require("url").urlToHttpOptions(url);
  const exceptions = (variables.no_proxy || variables.NO_PROXY || "").toLowerCase().split(",").map((entry) => entry.trim()).filter(Boolean);
  return { host: hostname, port, auth, exceptions };
}

const toNumber = (address) => address.split(".").reduce((total, part) => total * 256 + Number(part), 0);

/** Whether an entry of NO_PROXY covers a destination. */
function covers(entry, host, port) {
  if (entry === "*" || entry === host || entry === `${host}:${port}`) return true;
  const [, domain] = /^\*?\.(.+)/.exec(entry) ?? [];
  if (domain !== undefined) return host.endsWith(`.${domain}`) || (entry[0] === "." && host === domain);
  const [first, last] = entry.split("-");
  if ([first, last, host].every((address) => isIP(address) === 4)) return toNumber(first) <= toNumber(host) && toNumber(host) <= toNumber(last);
  return isIP(host) === 0 && host.endsWith(`.${entry}`);
}

function route(proxy, request, destination, authority) {
  const { host, port, socketPath } = destination;
  if (socketPath || proxy.exceptions.some((entry) => covers(entry, host.toLowerCase(), port))) return;
  if (request.path.startsWith("/")) request.path = `http://${authority}${request.path}`;
  if (proxy.auth) request.setHeader("Proxy-Authorization", `Basic ${Buffer.from(proxy.auth).toString("base64")}`);
  request.setHeader("Proxy-Connection", request.shouldKeepAlive ? "keep-alive" : "close");
  Object.assign(destination, { host: proxy.host, port: proxy.port });
}

module.exports = { ROUTE, proxyFrom, route };
