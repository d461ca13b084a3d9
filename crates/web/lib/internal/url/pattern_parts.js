// The eight parts of a URL pattern or of its input, from a string or from an object: <https://urlpattern.spec.whatwg.org/>.

const { Component, escapePattern } = require("internal/url/pattern_component");
const { invalidPattern, tokenize } = require("internal/url/pattern_tokens");
const { URL, parseUrl, trySetting } = require("internal/url/url");

const PARTS = ["protocol", "username", "password", "hostname", "port", "pathname", "search", "hash"];
/** The special schemes, with their default ports. */
const SPECIAL = { __proto__: null, ftp: "21", file: undefined, http: "80", https: "443", ws: "80", wss: "443" };
const MAX_PORT = 65535;

function refuse(part, text) {
  throw invalidPattern(`"${text}" is not a valid ${part}`);
}

/** The part as a URL has it after it is set. */
function roundTrip(part, text) {
  const url = new URL("https://dummy.invalid/");
  return trySetting(url, part, text) ? url[part] : refuse(part, text);
}

/** Each gives some text as that part of a URL would have it, or throws. */
const ENCODERS = {
  protocol: (text) => parseUrl(`${text}://dummy.invalid/`)?.protocol.slice(0, -1) ?? refuse("protocol", text),
  username: (text) => roundTrip("username", text),
  password: (text) => roundTrip("password", text),
  hostname: (text) => roundTrip("hostname", text),
  ipv6: (text) => (/^[\da-f[\]:]*$/i.test(text) ? text.toLowerCase() : refuse("IPv6 address", text)),
  port(text) {
    const port = Number(/^\d+/.exec(text.replace(/[\t\n\r]/g, ""))?.[0]);
    return port <= MAX_PORT ? `${port}` : refuse("port", text);
  },
  // The dashes keep a piece of a path from being taken for a whole one.
  pathname: (text) => (text[0] === "/" ? roundTrip("pathname", text) : roundTrip("pathname", `/-${text}`).slice("/-".length)),
  opaquePath: (text) => new URL(`a:-${text}-`).pathname.slice(1, /[?#]/.test(text) ? undefined : -1),
  search: (text) => roundTrip("search", `?${text}`).slice(1),
  hash: (text) => roundTrip("hash", `#${text}`).slice(1),
};

const matchesSpecialScheme = (protocol) => Object.keys(SPECIAL).some((scheme) => protocol.test(scheme));

function partsOfUrl({ protocol, username, password, hostname, port, pathname, search, hash }) {
  return { protocol: protocol.slice(0, -1), username, password, hostname, port, pathname, search: search.slice(1), hash: hash.slice(1) };
}

/** The base gives the parts that come before the first one that is given. A pattern takes no credentials from it. */
function inherit(init, base, isPattern) {
  const parts = {};
  for (const part of PARTS) {
    const isCredential = part === "username" || part === "password";
    if (init[part] !== undefined && !isCredential) break;
    if (!isCredential) parts[part] = base[part];
    else if (!isPattern && ["hostname", "port", "username"].every((other) => init[other] === undefined)) parts[part] = base[part];
  }
  return parts;
}

function encodeInput(part, text, { protocol }) {
  if (text === "") return text;
  const encoded = ENCODERS[part === "pathname" && protocol && !(protocol in SPECIAL) ? "opaquePath" : part](text);
  return part === "port" && encoded === SPECIAL[protocol] ? "" : encoded;
}

/** <https://urlpattern.spec.whatwg.org/#process-a-urlpatterninit> */
function partsOfInit(init, isPattern) {
  const baseUrl = init.baseURL === undefined ? undefined : (parseUrl(init.baseURL) ?? refuse("base URL", init.baseURL));
  const base = baseUrl && Object.fromEntries(Object.entries(partsOfUrl(baseUrl)).map(([part, text]) => [part, isPattern ? escapePattern(text) : text]));
  const parts = base ? inherit(init, base, isPattern) : {};
  const given = { ...init, protocol: init.protocol?.replace(/:$/, ""), search: init.search?.replace(/^\?/, ""), hash: init.hash?.replace(/^#/, "") };
  const isAbsolute = (isPattern ? /^[\\{]?\// : /^\//).test(init.pathname);
  if (init.pathname !== undefined && !isAbsolute && base?.pathname[0] === "/") given.pathname = base.pathname.slice(0, base.pathname.lastIndexOf("/") + 1) + init.pathname;
  for (const part of PARTS) if (given[part] !== undefined) parts[part] = isPattern ? given[part] : encodeInput(part, given[part], parts);
  return parts;
}

/** <https://urlpattern.spec.whatwg.org/#constructor-string-parsing>. Delimiters count only outside groups. */
class Splitter {
  #text;
  #tokens;
  /** Indexes of tokens: the first of the current part, and the next to look at. */
  #start = 0;
  #index = 0;
  #isSpecial = false;
  #part;
  parts = {};

  constructor(text) {
    this.#text = text;
    this.#tokens = tokenize(text, true);
    if (this.#seek(":") === ":") this.#readProtocol();
    else this.#index = 0;
    if (this.#part === "hostname") this.#readAuthority();
    this.#part ??= this.#is("#") || this.#is("?") ? undefined : "pathname";
    if (this.#seek("?#") === "?") this.#enter("search");
    if (this.#seek("#") === "#") this.#enter("hash");
    this.#seek("");
    this.#endPart();
    if (this.parts.hostname !== undefined) this.parts.port ??= "";
  }

  /** A `?` after a group is its modifier. */
  #is(delimiter, index = this.#index) {
    const { type, value } = this.#tokens[index] ?? {};
    if (value !== delimiter) return false;
    if (type === "modifier") return !["name", "regexp", "close", "asterisk"].includes(this.#tokens[index - 1]?.type);
    return type === "character" || type === "escaped" || type === "invalid";
  }

  /** Moves to the next of the delimiters and gives it, or else to the end. */
  #seek(delimiters) {
    for (let depth = 0; this.#tokens[this.#index].type !== "end"; this.#index++) {
      const { type, value } = this.#tokens[this.#index];
      if (type === "open") depth++;
      else if (depth > 0) depth -= Number(type === "close");
      else if (delimiters.includes(value) && this.#is(value)) return value;
    }
    return undefined;
  }

  #endPart() {
    if (this.#part !== undefined) this.parts[this.#part] = this.#text.slice(this.#tokens[this.#start].index, this.#tokens[this.#index].index);
  }

  /** The parts that are stepped over must be empty in a match. */
  #enter(part, delimiterLength = 1) {
    this.#endPart();
    for (const skipped of this.#part === undefined ? [] : PARTS.slice(PARTS.indexOf(this.#part) + 1, PARTS.indexOf(part))) {
      if (skipped === "hostname" || skipped === "search") this.parts[skipped] = "";
      if (skipped === "pathname") this.parts.pathname = this.#isSpecial ? "/" : "";
    }
    this.#part = part;
    this.#start = this.#index += delimiterLength;
  }

  #readProtocol() {
    this.#part = "protocol";
    this.#endPart();
    this.#isSpecial = matchesSpecialScheme(new Component(this.parts.protocol, ENCODERS.protocol));
    const hasSlashes = this.#is("/", this.#index + 1) && this.#is("/", this.#index + 2);
    this.#enter(hasSlashes || this.#isSpecial ? "hostname" : "pathname", hasSlashes ? "://".length : 1);
  }

  #readAuthority() {
    const hasCredentials = this.#seek("@/?#") === "@";
    this.#index = this.#start;
    if (hasCredentials) {
      this.#part = "username";
      if (this.#seek(":@") === ":") this.#enter("password");
      this.#seek("@");
      this.#enter("hostname");
    }
    // A colon inside brackets belongs to an IPv6 address.
    for (let depth = 0, found; (found = this.#seek(depth === 0 ? "[]:/?#" : "[]/?#")) === "[" || found === "]"; this.#index++) depth += found === "[" ? 1 : -1;
    if (this.#is(":")) this.#enter("port");
    if (this.#seek("/?#") === "/") this.#enter("pathname", 0);
  }
}

module.exports = { ENCODERS, PARTS, SPECIAL, matchesSpecialScheme, partsOfInit, partsOfUrl, splitPattern: (text) => new Splitter(text).parts };
