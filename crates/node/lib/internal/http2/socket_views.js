// The `socket` of a session, and of a request or a response. Each looks like the connection's socket, but many streams share that, so
// nothing that would disturb the others gets through to it.

const errors = require("internal/http2/errors");

const SESSION_MEMBERS = ["ref", "setTimeout", "unref"];
const BARRED_TO_SESSIONS = ["destroy", "emit", "end", "pause", "read", "resume", "setEncoding", "setKeepAlive", "setNoDelay", "write"];
const STREAM_MEMBERS = ["destroy", "destroyed", "emit", "end", "on", "once", "readable", "writable"];
/** They go with `on`, so that a listener can be taken off again. */
const LISTENER_MEMBERS = ["addListener", "off", "prependListener", "prependOnceListener", "removeListener"];
const BARRED_TO_STREAMS = ["pause", "read", "resume", "write"];

/** `holderOf(key)` gives the object that has the member. With no key, it gives the one that the view is to look like. */
function viewOf(target, holderOf) {
  return new Proxy(target, {
    __proto__: null,
    get(_, key) {
      const holder = holderOf(key);
      const value = holder[key];
      return typeof value === "function" && key !== "constructor" ? value.bind(holder) : value;
    },
    set: (_, key, value) => Reflect.set(holderOf(key), key, value),
    has: (_, key) => key in holderOf(undefined) || key in target,
    getPrototypeOf: () => Object.getPrototypeOf(holderOf(undefined)),
  });
}

/** @param {SessionState} owner */
const sessionSocketView = (owner) => viewOf(owner.session, (key) => {
  if (SESSION_MEMBERS.includes(key)) return owner.session;
  if (BARRED_TO_SESSIONS.includes(key)) throw errors.socketManipulation();
  if (owner.socket === undefined) throw errors.socketUnbound();
  return owner.socket;
});

/** @param {StreamState} state */
const streamSocketView = (state) => (state.socketView ??= viewOf(state.stream, (key) => {
  if (STREAM_MEMBERS.includes(key) || LISTENER_MEMBERS.includes(key)) return state.stream;
  if (BARRED_TO_STREAMS.includes(key)) throw errors.socketManipulation();
  return key === "setTimeout" ? state.owner.session : (state.owner.socket ?? state.stream);
}));

module.exports = { sessionSocketView, streamSocketView };
