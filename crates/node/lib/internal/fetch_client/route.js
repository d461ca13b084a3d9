// How `fetch` and `WebSocket` reach a URL's server: directly or through a proxy, and with TLS or without.

const errors = require("internal/fetch_client/errors");
const { proxyForFetch } = require("internal/http/proxy");
const { isIP } = require("internal/net/options");
const { Timeout } = require("internal/schedule");

/** In milliseconds, for all of looking up, connecting, tunnelling and the handshake. */
const CONNECT_TIMEOUT = 10_000;
const KEEP_ALIVE_PROBE_DELAY = 60_000;

/**
 * @typedef {object} Route
 * @property {boolean} isSecure
 * @property {string} host
 * @property {number} port
 * @property {object} [proxy] One to tunnel through.
 * @property {object} [relay] A proxy that takes the requests themselves. The host and the port are then its own.
 * @property {string} key Routes with the same one can share connections.
 */

/** @returns {Route} */
function routeTo({ protocol, hostname, port: givenPort }) {
  const isSecure = protocol === "https:" || protocol === "wss:";
  const [host, port] = [hostname[0] === "[" ? hostname.slice(1, -1) : hostname, Number(givenPort || (isSecure ? 443 : 80))];
  const route = { isSecure, host, port, proxy: undefined, relay: undefined, key: `${protocol}${hostname}:${givenPort}` };
  const proxy = proxyForFetch(route);
  if (proxy === undefined) return route;
  const key = `${route.key} ${proxy.origin} ${proxy.auth}`;
  return protocol === "http:" ? { ...route, isSecure: proxy.isSecure, host: proxy.host, port: Number(proxy.port), relay: proxy, key } : { ...route, proxy, key };
}

/**
 * Calls `onOpen` with a socket that is ready for a request, or `onError`. It gives a function that gives up.
 * @param {Route} route
 */
function open({ isSecure, host, port, proxy }, onOpen, onError) {
  const options = { host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_PROBE_DELAY };
  const expire = () => fail(errors.connectTimeout(`Connect Timeout Error (attempted address: ${host}:${port}, timeout: ${CONNECT_TIMEOUT}ms)`));
  const timer = new Timeout(expire, CONNECT_TIMEOUT, [], false).unref();
  let pending;
  let isOver = false;

  function cancel() {
    if (isOver) return;
    isOver = true;
    timer.close();
    pending?.destroy();
  }

  function fail(error) {
    if (isOver) return;
    cancel();
    onError(error);
  }

  function succeed(socket) {
    isOver = true;
    timer.close();
    onOpen(socket);
  }

  function connect(tunnelled) {
    if (!isSecure && tunnelled) return succeed(tunnelled);
    pending = tunnelled;
    const secureOptions = isSecure && { ...options, socket: tunnelled, servername: isIP(host) === 0 ? host : undefined, ALPNProtocols: ["http/1.1"] };
    const socket = (pending = isSecure ? require("tls").connect(secureOptions) : require("net").connect(options));
    socket.on("error", fail).once(isSecure ? "secureConnect" : "connect", () => succeed(socket));
  }

  function guarded(step) {
    try {
      step();
    } catch (error) {
      process.nextTick(fail, error);
    }
  }

  const onTunnel = (error, socket) => (error ? fail(error) : isOver ? socket.destroy() : guarded(() => connect(socket)));
  guarded(() => (proxy === undefined ? connect() : (pending = require("internal/https/tunnel").tunnel(proxy, options, onTunnel))));
  return cancel;
}

module.exports = { open, routeTo };
