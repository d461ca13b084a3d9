// Response.

const { Body, defineBodyMembers, toBody } = require("internal/fetch/body");
const { HeaderList } = require("internal/fetch/header_list");
const { headersFor, toByteString, toHeaderList } = require("internal/fetch/headers");
const { INSPECT, PERMIT, behindProxy, exposeAsInterface, isObject, requireArguments, showAs, toDictionary, unwrapped } = require("internal/webidl");

const BODILESS_STATUSES = [101, 204, 205, 304];
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const SHOWN = ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"];

/** What a `Response` holds. */
class ResponseState {
  #headers;
  type = "default";
  url = "";
  isRedirected = false;
  body = null;

  /** @param {HeaderList | string[]} headers The fields from the network become a list only if a program looks at them. */
  constructor(status, statusText, headers) {
    this.status = status;
    this.statusText = statusText;
    this.#headers = headers;
  }

  get headerList() {
    if (Array.isArray(this.#headers)) (this.#headers = HeaderList.fromFields(this.#headers)).isImmutable = true;
    return this.#headers;
  }
}

/** An `unsigned short`. */
const toStatus = (value) => +value & 0xffff;

function fromInit(init, hasBody) {
  const { headers, status: givenStatus = 200, statusText: givenText } = toDictionary(init, "init");
  const [status, statusText] = [toStatus(givenStatus), givenText === undefined ? "" : toByteString(givenText)];
  if (status < 200 || status > 599) throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  if (statusText !== "" && /[^\t -~\x80-\xff]/.test(statusText)) throw new TypeError("Invalid statusText");
  if (hasBody && BODILESS_STATUSES.includes(status)) throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  return new ResponseState(status, statusText, headers === undefined ? new HeaderList() : toHeaderList(headers));
}

/** @type {(value: unknown) => ResponseState | undefined} */
let stateOf;
const own = (value) => stateOf(value) ?? behindProxy(stateOf, value, "Response");
const responseFor = (state) => new Response(PERMIT, state);

class Response {
  #state;
  #headers;

  static {
    stateOf = (value) => (isObject(value) && #state in value ? value.#state : undefined);
  }

  constructor(body = null, init = undefined) {
    this.#state = body === PERMIT ? init : fromInit(init, body !== null);
    if (body !== null && body !== PERMIT) this.#state.body = toBody(body, this.#state.headerList);
  }

  static error() {
    return responseFor(Object.assign(new ResponseState(0, "", []), { type: "error" }));
  }

  static json(data, init = undefined) {
    requireArguments(arguments.length, "data");
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    const state = fromInit(init, true);
    if (!state.headerList.has("content-type")) state.headerList.set("content-type", "application/json");
    state.body = new Body(text);
    return responseFor(state);
  }

  static redirect(url, givenStatus = 302) {
    requireArguments(arguments.length, "url");
    const [{ href }, status] = [require("internal/fetch/request").toAddress(`${url}`), toStatus(givenStatus)];
    if (!REDIRECT_STATUSES.includes(status)) throw new RangeError(`Invalid status code ${status}`);
    return responseFor(new ResponseState(status, "", ["location", href]));
  }

  get type() {
    return own(this).type;
  }

  get url() {
    return own(this).url.split("#", 1)[0];
  }

  get redirected() {
    return own(this).isRedirected;
  }

  get status() {
    return own(this).status;
  }

  get ok() {
    const { status } = own(this);
    return status >= 200 && status <= 299;
  }

  get statusText() {
    return own(this).statusText;
  }

  get headers() {
    const response = isObject(this) && #state in this ? this : unwrapped(this);
    return (response.#headers ??= headersFor(response.#state.headerList));
  }

  clone() {
    const state = own(this);
    if (state.body?.isUnusable) throw new TypeError("Response.clone: Body has already been consumed.");
    const { headerList } = state;
    const copy = new ResponseState(0, "", headerList.isImmutable ? headerList : headerList.copy());
    return responseFor(Object.assign(copy, state, { body: state.body?.clone() ?? null }));
  }

  [INSPECT](...context) {
    return showAs(this, Object.fromEntries(SHOWN.map((name) => [name, this[name]])), ...context);
  }
}

defineBodyMembers(Response, own);
exposeAsInterface(Response);
require("internal/clone/clone").forbidCloning(Response);

module.exports = { BODILESS_STATUSES, REDIRECT_STATUSES, Response, ResponseState, responseFor, stateOf };
