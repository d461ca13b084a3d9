// `url.parse`, `url.format` and `url.resolve`, which are older than the URL Standard and take relative URLs.

const { domainToASCII } = binding("url");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const querystring = require("querystring");

const FIELDS = ["protocol", "slashes", "auth", "host", "port", "hostname", "hash", "search", "query", "pathname", "path", "href"];
/** A longer one is dropped. */
const MAX_HOSTNAME_LENGTH = 255;
const hasSlashes = (protocol) => /^(?:https?|ftp|gopher|file|wss?):$/.test(protocol);
const percent = (character) => `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;

/** A plain path and query, as a server gets them. Nothing in it is escaped. */
const REQUEST_TARGET = /^\/\/?(?!\/)[^?#@\s]*(?:\?[^#\s]*)?$/;

function trim(text) {
  const isBlank = (character) => character <= " " || character === "\xa0" || character === "\ufeff";
  let [start, end] = [0, text.length];
  while (start < end && isBlank(text[start])) start++;
  while (start < end && isBlank(text[end - 1])) end--;
  return text.slice(start, end);
}

function Url() {
  for (const field of FIELDS) this[field] = null;
}

/** Takes the user and host from the start of `text`, and gives the rest. */
function takeAuthority(url, text, input) {
  const end = text.search(/[/?#]|$/);
  const authority = text.slice(0, end).replace(/[\t\n\r]/g, "");
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const [, host, extra] = /^([^ "%';<>\\^`{|}]*)(.*)$/s.exec(authority.slice(at + 1));
  const [, given, port] = /^(.*?)(?::(\d*))?$/s.exec(host.toLowerCase());
  const isV6 = /^\[.*\]$/.test(given);
  if (!isV6 && given.includes(":")) throw invalidValue("url", input, "has an invalid port");
  const name = given.length > MAX_HOSTNAME_LENGTH ? "" : given;
  const ascii = /[^ -~]/.test(name) ? domainToASCII(name) : name;
  if ((name && !ascii) || (!isV6 && /[[\]]/.test(ascii))) throw codedError(TypeError, "ERR_INVALID_URL", "Invalid URL", { input });
  url.port = port || null;
  url.host = port ? `${ascii}:${port}` : ascii;
  url.hostname = isV6 ? ascii.slice(1, -1) : ascii;
  const rest = extra + text.slice(end);
  return isV6 && !rest.startsWith("/") ? `/${rest}` : rest;
}

/** Takes all that follows the host. */
function takePath(url, text, parsesQuery) {
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(text);
  url.hash = hash;
  url.search = search;
  url.query = parsesQuery ? querystring.parse(search?.slice(1)) : (search?.slice(1) ?? null);
  url.pathname = pathname || (hasSlashes(url.protocol) && url.hostname ? "/" : null);
  return complete(url);
}

/** Fills in the fields that follow from the others. */
function complete(url) {
  url.path = url.pathname || url.search ? (url.pathname ?? "") + (url.search ?? "") : null;
  url.href = url.format();
  return url;
}

Object.assign(Url.prototype, {
  parse(input, parsesQuery, slashesDenoteHost) {
    let rest = trim(validate.string(input, "url")).replace(/^[^?#]*/, (head) => head.replaceAll("\\", "/"));
    if (!slashesDenoteHost && REQUEST_TARGET.test(rest)) return takePath(this, rest, parsesQuery);
    this.protocol = /^[a-z\d.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
    rest = rest.slice(this.protocol?.length ?? 0);
    if (this.protocol !== "javascript:") {
      if (rest.startsWith("//") && (this.protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]+/.test(rest))) this.slashes = true;
      if (this.slashes || (this.protocol && !hasSlashes(this.protocol))) rest = takeAuthority(this, rest.slice(this.slashes ? 2 : 0), input);
      rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, percent);
    }
    return takePath(this, rest, parsesQuery);
  },

  format() {
    const prefixed = (mark, text) => (!text ? "" : text.startsWith(mark) ? text : mark + text);
    const protocol = this.protocol ? this.protocol.replace(/:?$/, ":") : "";
    const name = this.hostname?.includes(":") && !this.hostname.startsWith("[") ? `[${this.hostname}]` : this.hostname;
    const place = this.host || (name ? name + (this.port ? `:${this.port}` : "") : "");
    const host = place && this.auth ? `${encodeURIComponent(this.auth).replaceAll("%3A", ":")}@${place}` : place;
    const pathname = (this.pathname || "").replace(/[#?]/g, percent);
    const search = this.search || (typeof this.query === "object" ? querystring.stringify(this.query) : "");
    const isRooted = this.slashes || (hasSlashes(protocol) && host);
    const body = isRooted ? `//${host}${prefixed("/", pathname)}` : `${protocol === "file:" ? "//" : ""}${host}${pathname}`;
    return protocol + body + prefixed("?", search).replaceAll("#", "%23") + prefixed("#", this.hash);
  },

  resolve(relative) {
    return this.resolveObject(relative).format();
  },

  resolveObject(given) {
    const relative = parse(given, false, true);
    const parts = require("internal/url/legacy_resolve").resolveParts(this, relative, hasSlashes);
    return complete(Object.assign(new Url(), parts, { hash: relative.hash }));
  },
});

function parse(input, parsesQuery, slashesDenoteHost) {
  return input instanceof Url ? input : new Url().parse(input, parsesQuery, slashesDenoteHost);
}

function format(url) {
  if (typeof url !== "string" && (typeof url !== "object" || url === null)) {
    throw invalidType("urlObject", "one of type object or string", url);
  }
  return Url.prototype.format.call(typeof url === "string" ? parse(url) : url);
}

module.exports = {
  Url,
  format,
  parse,
  resolve: (base, relative) => parse(base, false, true).resolve(relative),
  resolveObject: (base, relative) => (base ? parse(base, false, true).resolveObject(relative) : relative),
};
