// Proxies that variables name: which requests go through one, and how those of plain HTTP change for it.

const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");
const { isIP } = require("internal/net/options");
const options = require("internal/options");
const { oncePerProcess } = require("internal/snapshot/state");

/** On an agent, a function that gives its proxy or `undefined`. */
const PROXY = Symbol("proxy");
/** On a connection's options, those for TLS, if it leads to a proxy that is reached by HTTPS. */
const THROUGH_TLS = Symbol("through TLS");

/** `protocol` is that of the requests. Gives `undefined` if the variables name no proxy for it. */
function proxyFrom(variables, protocol) {
  const name = `${protocol.slice(0, -1)}_proxy`;
  const text = variables[name] || variables[name.toUpperCase()];
  if (!text) return undefined;
  const url = /[\r\n]/.test(text) ? null : require("url").URL.parse(text);
  // The text may hold a password, so the message leaves it out.
  if (!/^https?:$/.test(url?.protocol)) {
    throw codedError(Error, "ERR_PROXY_INVALID_CONFIG", `Invalid proxy URL: ${name.toUpperCase()} must hold a URL that starts with http: or https:`);
  }
  const isSecure = url.protocol === "https:";
  const { hostname, port = isSecure ? 443 : 80, auth } = require("url").urlToHttpOptions(url);
  const exceptions = (variables.no_proxy || variables.NO_PROXY || "").toLowerCase().split(",").map((entry) => entry.trim()).filter(Boolean);
  return { origin: url.origin, isSecure, host: hostname, port, auth, exceptions };
}

function useProxiesOf(agent, variables) {
  const proxy = proxyFrom(variables, agent.protocol);
  agent[PROXY] = () => proxy;
}

/** Whether `--use-env-proxy` or its variable asks that the environment's proxies be used. */
const usesEnvironment = () => options.isOn("use-env-proxy", "NODE_USE_ENV_PROXY");

/** For a global agent, which is made before there is a process. */
function followEnvironment(agent) {
  const isOn = oncePerProcess(usesEnvironment);
  const proxy = oncePerProcess(() => proxyFrom(process.env, agent.protocol));
  agent[PROXY] = () => (isOn() ? proxy() : undefined);
  return agent;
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

/** Gives `undefined` if the agent connects to the destination directly. */
function proxyFor(agent, { host, port, socketPath }) {
  const proxy = socketPath ? undefined : agent?.[PROXY]?.();
  return proxy?.exceptions.some((entry) => covers(entry, (host ?? "localhost").toLowerCase(), port)) ? undefined : proxy;
}

/** `fetch` has no agents, so these stand for them. Unlike `https`, it falls back on the proxy for plain HTTP. */
const fetchAgents = { plain: followEnvironment({ protocol: "http:" }), secure: followEnvironment({ protocol: "https:" }) };

function proxyForFetch(destination) {
  const { plain, secure } = fetchAgents;
  return proxyFor(destination.isSecure && secure[PROXY]() !== undefined ? secure : plain, destination);
}

/** Gives a function that undoes it. */
function useProxiesForFetch(variables) {
  const previous = { ...fetchAgents };
  for (const [name, { protocol }] of Object.entries(previous)) useProxiesOf((fetchAgents[name] = { protocol }), variables);
  return () => void Object.assign(fetchAgents, previous);
}

const authorizationFor = (proxy) => `Basic ${Buffer.from(proxy.auth).toString("base64")}`;

/** Redirects a new request to the agent's proxy, if it has one, by changing it and the options of its connection. */
function route(agent, request, destination, authority) {
  const proxy = proxyFor(agent, destination);
  if (proxy === undefined) return;
  if (request.path.startsWith("/")) request.path = `http://${authority}${request.path}`;
  if (proxy.auth) request.setHeader("Proxy-Authorization", authorizationFor(proxy));
  request.setHeader("Proxy-Connection", request.shouldKeepAlive ? "keep-alive" : "close");
  Object.assign(destination, { host: proxy.host, port: proxy.port });
  if (proxy.isSecure) destination[THROUGH_TLS] = { servername: isIP(proxy.host) ? "" : proxy.host };
}

module.exports = { THROUGH_TLS, authorizationFor, followEnvironment, proxyFor, proxyForFetch, route, useProxiesForFetch, useProxiesOf, usesEnvironment };
