// `https.Agent`. Two requests share a connection or a session only if they would have made and judged it alike.

const { Buffer } = require("buffer");
const { extend } = require("internal/extend");
const HttpAgent = require("internal/http/agent");
const { proxyFor } = require("internal/http/proxy");
const { tunnel } = require("internal/https/tunnel");
const tls = require("tls");

const SESSIONS = Symbol("sessions");
const USUAL_MAX_SESSIONS = 100;
/** These make up a connection's name, in Node's order. */
const NAMED_OPTIONS = `ca cert clientCertEngine ciphers key pfx rejectUnauthorized servername minVersion maxVersion secureProtocol crl
  honorCipherOrder ecdhCurve dhparam secureOptions sessionIdContext sigalgs privateKeyIdentifier privateKeyEngine`.split(/\s+/);
/** Node leaves these out, so that a request could get a connection that its own check had never seen. */
const STRICTER_OPTIONS = ["checkServerIdentity", "secureContext", "allowPartialTrustChain", "passphrase"];

const serialNumbers = new WeakMap();
let lastSerialNumber = 0;

/** Text that differs for values that differ. A function or a context is known by its identity. */
function describe(value) {
  if (Object(value) !== value) return `${value ?? ""}`;
  if (Array.isArray(value)) return value.map(describe).join();
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("latin1");
  if (value.pem ?? value.buf) return describe([value.pem ?? value.buf, describeSecret(value.passphrase)]);
  if (!serialNumbers.has(value)) serialNumbers.set(value, ++lastSerialNumber);
  return `#${serialNumbers.get(value)}`;
}

/** An agent's names show when it is printed. */
const describeSecret = (text) => text && binding("crypto").digestOf("sha256", undefined, `${text}`, 0, "hex");

function Agent(options) {
  if (!(this instanceof Agent)) return new Agent(options);
  HttpAgent.call(this, { ...options, defaultPort: options?.defaultPort ?? 443, protocol: options?.protocol ?? "https:" });
  this.maxCachedSessions = this.options.maxCachedSessions ?? USUAL_MAX_SESSIONS;
  /** By the connection's name, oldest first. */
  this[SESSIONS] = new Map();
}

function keepSessions(agent, socket, name) {
  const sessions = agent[SESSIONS];
  socket.on("session", (session) => {
    sessions.delete(name);
    sessions.set(name, session);
    if (sessions.size > agent.maxCachedSessions) sessions.delete(sessions.keys().next().value);
  });
  socket.once("close", (hadError) => hadError && sessions.delete(name));
}

/** The arguments are those of `tls.connect`, and the agent's own call has a callback that wants the socket. */
function toOptions(args) {
  const [port, host] = args;
  const given = args.find((argument) => typeof argument === "object" && argument !== null);
  return { __proto__: null, ...given, ...(typeof port === "number" && { port }), ...(typeof host === "string" && { host }) };
}

extend(Agent, HttpAgent, {
  createConnection(...args) {
    const [options, callback] = [toOptions(args), typeof args.at(-1) === "function" ? args.at(-1) : undefined];
    // Some packages borrow this method for an agent of their own.
    const name = this?.[SESSIONS] && this.getName(options);
    const open = (socket) => {
      const secure = tls.connect({ session: name && this[SESSIONS].get(name), ...options, ...(socket && { socket }) });
      if (name) keepSessions(this, secure, name);
      if (name && this.listenerCount("keylog") > 0) secure.on("keylog", (line) => this.emit("keylog", line, secure));
      return secure;
    };
    const proxy = callback && proxyFor(this, options);
    if (!proxy) return open();
    return void tunnel(proxy, options, (error, socket) => {
      let secure;
      try {
        secure = error ? undefined : open(socket);
      } catch (failure) {
        socket.destroy();
        error = failure;
      }
      if (options.timeout) secure?.setTimeout(options.timeout);
      callback(error, secure);
    });
  },

  getName(options = {}) {
    const shown = { ...options, servername: options.servername === options.host ? "" : options.servername, sigalgs: JSON.stringify(options.sigalgs), passphrase: describeSecret(options.passphrase) };
    const stricter = STRICTER_OPTIONS.filter((name) => shown[name] && shown[name] !== tls.checkServerIdentity);
    return [HttpAgent.prototype.getName.call(this, options), ...[...NAMED_OPTIONS, ...stricter].map((name) => describe(shown[name]))].join(":");
  },
});

module.exports = Agent;
