// Request.

const { defineBodyMembers, toBody } = require("internal/fetch/body");
const { HeaderList } = require("internal/fetch/header_list");
const { TOKEN, headersFor, toByteString, toHeaderList } = require("internal/fetch/headers");
const { parseAddress } = require("internal/url/url");
const { INSPECT, PERMIT, behindProxy, exposeAsInterface, isObject, requireArguments, showAs, toDictionary, toEnum, unwrapped } = require("internal/webidl");

const USUAL_METHODS = ["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"];
const FORBIDDEN_METHODS = ["CONNECT", "TRACE", "TRACK"];
const CACHE_MODES = ["default", "no-store", "reload", "no-cache", "force-cache", "only-if-cached"];
const REFERRER_POLICIES = [
  "", "no-referrer", "no-referrer-when-downgrade", "same-origin", "origin", "strict-origin", "origin-when-cross-origin",
  "strict-origin-when-cross-origin", "unsafe-url",
];
/** The referrer of a request that names none. */
const CLIENT = "about:client";

/** What a `Request` holds. `fetch` works from one of these, and makes no `Request`. */
class RequestState {
  /** @type {import("internal/url/url").Address} */
  url;
  method = "GET";
  headerList;
  body = null;
  /** The signal that the program gave, or `null`. */
  signal = null;
  redirect = "follow";
  mode = "cors";
  credentials = "same-origin";
  cache = "default";
  referrer = CLIENT;
  referrerPolicy = "";
  integrity = "";
  keepalive = false;
  /** Node's option for an agent of the `undici` package. */
  dispatcher = undefined;
  /** What a `blob:` URL named when the request was made. It may have been revoked since. */
  blob = undefined;
}

function toAddress(text, complaint) {
  try {
    return parseAddress(text);
  } catch (cause) {
    throw new TypeError(complaint ?? `Failed to parse URL from ${text}`, { cause });
  }
}

function toMethod(given) {
  if (USUAL_METHODS.includes(given)) return given;
  const method = toByteString(given);
  const upper = method.toUpperCase();
  if (!TOKEN.test(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (FORBIDDEN_METHODS.includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return USUAL_METHODS.includes(upper) ? upper : method;
}

/** A signal of another implementation will do, as it does for the `node:` modules. */
function toSignal(signal) {
  if (signal === null || (typeof signal.aborted === "boolean" && typeof signal.addEventListener === "function")) return signal;
  throw new TypeError("RequestInit: Expected signal to be an instance of AbortSignal.");
}

function applySettings(state, init) {
  const { cache, credentials, dispatcher, integrity, keepalive, method, mode, priority, redirect, referrer, referrerPolicy, signal, window } = init;
  if (window != null) throw new TypeError("'window' option must be null");
  if (cache !== undefined) state.cache = toEnum(cache, "init.cache", CACHE_MODES);
  if (credentials !== undefined) state.credentials = toEnum(credentials, "init.credentials", ["omit", "same-origin", "include"]);
  if (dispatcher != null) state.dispatcher = dispatcher;
  if (integrity !== undefined) state.integrity = `${integrity}`;
  if (keepalive !== undefined) state.keepalive = Boolean(keepalive);
  if (method !== undefined) state.method = toMethod(method);
  if (mode !== undefined) state.mode = toEnum(mode, "init.mode", ["same-origin", "no-cors", "cors"]);
  // The standard makes it a hint, and each request here has a connection to itself.
  if (priority !== undefined) toEnum(priority, "init.priority", ["high", "low", "auto"]);
  if (redirect !== undefined) state.redirect = toEnum(redirect, "init.redirect", ["follow", "manual", "error"]);
  if (referrer !== undefined) state.referrer = referrer === "" ? "" : toAddress(`${referrer}`, `Referrer "${referrer}" is not a valid URL.`).href;
  if (referrerPolicy !== undefined) state.referrerPolicy = toEnum(referrerPolicy, "init.referrerPolicy", REFERRER_POLICIES);
  if (signal !== undefined) state.signal = toSignal(signal);
  if (state.cache === "only-if-cached" && state.mode !== "same-origin") throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
  if (state.mode === "no-cors" && !["GET", "HEAD", "POST"].includes(state.method)) throw new TypeError(`'${state.method} is unsupported in no-cors mode.`);
}

function applyBody(state, { body, duplex }, inherited) {
  if (duplex !== undefined) toEnum(duplex, "init.duplex", ["half"]);
  if ((body ?? inherited) === null) return;
  if (state.method === "GET" || state.method === "HEAD") throw new TypeError("Request with GET/HEAD method cannot have body.");
  if (body == null && inherited.isUnusable) throw new TypeError("Cannot construct a Request with a Request object that has already been used.");
  state.body = body == null ? inherited.move() : toBody(body, state.headerList);
  if (body == null || state.body.isFixed) return;
  if (duplex === undefined) throw new TypeError("RequestInit: duplex option is required when sending a body.");
  if (state.keepalive) throw new TypeError("A request with keepalive cannot have a stream for its body");
}

/** From the arguments of the constructor, or of `fetch`. */
function toRequestState(input, givenInit) {
  const state = new RequestState();
  const base = isObject(input) ? stateOf(unwrapped(input)) : undefined;
  if (base !== undefined) Object.assign(state, base);
  else state.url = toAddress(`${input}`);
  if (state.url.hasCredentials) throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  if (state.url.protocol === "blob:") state.blob ??= require("internal/url/object_urls").resolveObjectUrl(state.url.href);
  const init = toDictionary(givenInit, "init");
  if (givenInit != null) applySettings(state, init);
  const { headers } = init;
  state.headerList = headers !== undefined ? toHeaderList(headers) : (base?.headerList.copy() ?? new HeaderList());
  applyBody(state, init, state.body);
  return state;
}

/** @type {(value: unknown) => RequestState | undefined} */
let stateOf;
const own = (value) => stateOf(value) ?? behindProxy(stateOf, value, "Request");

class Request {
  #state;
  #headers;
  #signal;

  static {
    stateOf = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  constructor(input, init = undefined) {
    requireArguments(arguments.length, "input");
    this.#state = input === PERMIT ? init : toRequestState(input, init);
  }

  get method() {
    return own(this).method;
  }

  get url() {
    return own(this).url.href;
  }

  get headers() {
    const request = isObject(this) && #state in this ? this : unwrapped(this);
    return (request.#headers ??= headersFor(request.#state.headerList));
  }

  get signal() {
    const [{ signal }, request] = [own(this), unwrapped(this)];
    return (request.#signal ??= require("internal/events/abort").follow(signal));
  }

  clone() {
    const state = own(this);
    if (state.body?.isUnusable) throw new TypeError("unusable");
    return new Request(PERMIT, Object.assign(new RequestState(), state, { headerList: state.headerList.copy(), body: state.body?.clone() ?? null }));
  }

  [INSPECT](...context) {
    return showAs(this, Object.fromEntries(SHOWN.map((name) => [name, this[name]])), ...context);
  }
}

const SETTINGS = ["referrer", "referrerPolicy", "mode", "credentials", "cache", "redirect", "integrity", "keepalive"];
/** What only a browser's own requests have otherwise. */
const CONSTANTS = { destination: "", isReloadNavigation: false, isHistoryNavigation: false, duplex: "half" };
const SHOWN = ["method", "url", "headers", "destination", ...SETTINGS, "isReloadNavigation", "isHistoryNavigation", "signal"];

for (const name of [...SETTINGS, ...Object.keys(CONSTANTS)]) {
  const accessor = { get [name]() { return own(this)[name] ?? CONSTANTS[name]; } };
  Object.defineProperties(Request.prototype, Object.getOwnPropertyDescriptors(accessor));
}
defineBodyMembers(Request, own);
exposeAsInterface(Request);
require("internal/clone/clone").forbidCloning(Request);

module.exports = { CLIENT, Request, toRequestState, toAddress };
