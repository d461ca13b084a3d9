// URL. It keeps its text and where the parts are in that, and cuts a part out when asked.

const native = binding("url");
const { INSPECT, exposeAsInterface, isObject, requireArguments, showAs, unwrapped } = require("internal/webidl");

/** The binding knows a part by its place here. */
const SETTABLE = ["protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const [PROTOCOL, USERNAME, PASSWORD, HOST, HOSTNAME, PORT, PATHNAME, SEARCH, HASH] = SETTABLE.keys();
const SHOWN = ["href", "origin", ...SETTABLE].toSpliced(-1, 0, "searchParams");
const SCHEMES_WITH_ORIGIN = ["http:", "https:", "ws:", "wss:", "ftp:"];

/** The fields of the latest URL's `Layout`, which `crates/url/src/lib.rs` draws. */
const layout = new Uint32Array(7);
/** In the place of a base: the input is the binding's latest result. */
const PARSED = Symbol("parsed");

const tryParse = (input, base) => native.parse(`${input}`, base === undefined ? undefined : `${base}`, layout);

function parse(givenInput, givenBase) {
  const input = `${givenInput}`;
  const base = givenBase === undefined ? undefined : `${givenBase}`;
  const href = native.parse(input, base, layout);
  if (href !== undefined) return href;
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input }, base !== undefined && { base });
}

/** @type {(input: string, base?: string) => URL | null} */
function parseUrl(input, base = undefined) {
  const href = tryParse(input, base);
  return href === undefined ? null : new URL(href, PARSED);
}

/**
 * @typedef {{ href: string, origin: string, protocol: string, host: string, hostname: string, port: string, hasCredentials: boolean }} Address
 * What a request needs of a URL. It reads these many times and never changes them, so they are cut out once.
 */

/** @type {(input: string, base?: string) => Address} It throws as `new URL` does. */
function parseAddress(input, base = undefined) {
  const href = parse(input, base);
  const { 0: schemeEnd, 2: hostStart, 3: hostEnd, 4: pathStart } = layout;
  const protocol = href.slice(0, schemeEnd);
  const host = hostStart === hostEnd ? "" : href.slice(hostStart, pathStart);
  const origin = SCHEMES_WITH_ORIGIN.includes(protocol) ? `${protocol}//${host}` : new URL(href, PARSED).origin;
  const hasCredentials = hostStart > schemeEnd + "//".length;
  return { href, origin, protocol, host, hostname: href.slice(hostStart, hostEnd), port: host.slice(hostEnd - hostStart + ":".length), hasCredentials };
}

/** The URL that a member was used on, brought up to date. It throws for anything else. */
let own;
/** @type {(url: URL, part: string, value: string) => boolean} As a setter, and says whether the part can have that value. */
let trySetting;

class URL {
  #href;
  #schemeEnd;
  #usernameEnd;
  #hostStart;
  #hostEnd;
  #pathStart;
  #queryStart;
  #fragmentStart;
  #params;
  /** The parameters have changed. The URL follows when it is next used, so that adding many is not quadratic. */
  #isStale = false;

  static {
    own = (value) => {
      const url = isObject(value) && #href in value ? value : unwrapped(value);
      if (url.#isStale) url.#followParams();
      return url;
    };
    trySetting = (url, part, value) => url.#set(SETTABLE.indexOf(part), value);
  }

  constructor(input, base = undefined) {
    requireArguments(arguments.length, "url");
    this.#adopt(base === PARSED ? input : parse(input, base));
  }

  #adopt(href) {
    this.#href = href;
    this.#schemeEnd = layout[0];
    this.#usernameEnd = layout[1];
    this.#hostStart = layout[2];
    this.#hostEnd = layout[3];
    this.#pathStart = layout[4];
    this.#queryStart = layout[5];
    this.#fragmentStart = layout[6];
  }

  #set(part, value) {
    const text = `${value}`;
    const href = native.update(own(this).#href, part, text, layout);
    if (href !== undefined) this.#adopt(href);
    return href !== undefined;
  }

  #followParams() {
    const { pairs } = require("internal/url/search_params").listOf(this.#params);
    this.#isStale = false;
    this.#set(SEARCH, require("internal/url/form_encoding").serializeForm(pairs));
  }

  #refreshParams() {
    if (this.#params === undefined) return;
    const { listOf, parseQuery } = require("internal/url/search_params");
    const list = listOf(this.#params);
    list.pairs = parseQuery(this.#href.slice(this.#queryStart, this.#fragmentStart));
    list.onChange ??= () => void (this.#isStale = true);
    this.#isStale = false;
  }

  /** A URL with no host may have `/.` before its path. */
  get #addressEnd() {
    return this.#hostStart === this.#hostEnd ? this.#hostEnd : this.#pathStart;
  }

  toString() {
    return own(this).#href;
  }

  get href() {
    return own(this).#href;
  }

  set href(value) {
    const url = own(this);
    url.#adopt(parse(value));
    url.#refreshParams();
  }

  get origin() {
    const url = own(this);
    const protocol = url.#href.slice(0, url.#schemeEnd);
    if (SCHEMES_WITH_ORIGIN.includes(protocol)) return `${protocol}//${url.#href.slice(url.#hostStart, url.#pathStart)}`;
    const inner = protocol === "blob:" ? parseUrl(url.#href.slice(url.#pathStart, url.#queryStart)) : null;
    return inner?.#href.match(/^https?:/) ? inner.origin : "null";
  }

  get protocol() {
    const url = own(this);
    return url.#href.slice(0, url.#schemeEnd);
  }

  set protocol(value) {
    own(this).#set(PROTOCOL, value);
  }

  get username() {
    const url = own(this);
    return url.#href.slice(url.#schemeEnd + "//".length, url.#usernameEnd);
  }

  set username(value) {
    own(this).#set(USERNAME, value);
  }

  get password() {
    const url = own(this);
    return url.#href.slice(url.#usernameEnd + ":".length, url.#hostStart - "@".length);
  }

  set password(value) {
    own(this).#set(PASSWORD, value);
  }

  get host() {
    const url = own(this);
    return url.#href.slice(url.#hostStart, url.#addressEnd);
  }

  set host(value) {
    own(this).#set(HOST, value);
  }

  get hostname() {
    const url = own(this);
    return url.#href.slice(url.#hostStart, url.#hostEnd);
  }

  set hostname(value) {
    own(this).#set(HOSTNAME, value);
  }

  get port() {
    const url = own(this);
    return url.#href.slice(url.#hostEnd + ":".length, url.#addressEnd);
  }

  set port(value) {
    own(this).#set(PORT, value);
  }

  get pathname() {
    const url = own(this);
    return url.#href.slice(url.#pathStart, url.#queryStart);
  }

  set pathname(value) {
    own(this).#set(PATHNAME, value);
  }

  get search() {
    const url = own(this);
    return url.#fragmentStart - url.#queryStart > 1 ? url.#href.slice(url.#queryStart, url.#fragmentStart) : "";
  }

  set search(value) {
    const url = own(this);
    url.#set(SEARCH, value);
    url.#refreshParams();
  }

  get searchParams() {
    if (isObject(this) && #params in this && this.#params !== undefined) return this.#params;
    const url = own(this);
    if (url.#params === undefined) {
      url.#params = new (require("internal/url/search_params").URLSearchParams)();
      url.#refreshParams();
    }
    return url.#params;
  }

  get hash() {
    const url = own(this);
    return url.#href.length - url.#fragmentStart > 1 ? url.#href.slice(url.#fragmentStart) : "";
  }

  set hash(value) {
    own(this).#set(HASH, value);
  }

  toJSON() {
    return own(this).#href;
  }

  [INSPECT](...context) {
    return showAs(this, Object.fromEntries(SHOWN.map((part) => [part, this[part]])), ...context);
  }

  static parse(input, base = undefined) {
    requireArguments(arguments.length, "url");
    return parseUrl(input, base);
  }

  static canParse(input, base = undefined) {
    requireArguments(arguments.length, "url");
    return tryParse(input, base) !== undefined;
  }

  static createObjectURL(blob) {
    return require("internal/url/object_urls").createObjectUrl(blob);
  }

  static revokeObjectURL(url) {
    requireArguments(arguments.length, "url");
    require("internal/url/object_urls").revokeObjectUrl(`${url}`);
  }
}

exposeAsInterface(URL);
require("internal/clone/clone").forbidCloning(URL);

module.exports = { URL, parseAddress, parseUrl, trySetting };
