// `url.parse`, `url.format` and `url.resolve`, which are older than the URL Standard and take relative URLs.

const { domainToASCII } = binding("url");
const { codedError, invalidType, invalidValue, validate } = require("internal/errors");
const querystring = require("querystring");

/** A longer one is dropped. */
const MAX_HOSTNAME_LENGTH = 255;
const WEB_PROTOCOL = /^(?:https?|ftp|gopher|file|wss?):$/;
const ENDS_PATH = /[#?]/g;
const hasSlashes = (protocol) => Boolean(protocol) && WEB_PROTOCOL.test(protocol);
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
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.host = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.query = null;
  this.pathname = null;
  this.path = null;
  this.href = null;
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

function indexOrEnd(text, mark) {
  const index = text.indexOf(mark);
  return index < 0 ? text.length : index;
}

/** Takes all that follows the host. */
function takePath(url, text, parsesQuery) {
  const hashStart = indexOrEnd(text, "#");
  const searchStart = Math.min(indexOrEnd(text, "?"), hashStart);
  const [pathname, search] = [text.slice(0, searchStart), text.slice(searchStart, hashStart) || null];
  url.hash = text.slice(hashStart) || null;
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
    let rest = trim(validate.string(input, "url"));
    if (rest.includes("\\")) rest = rest.replace(/^[^?#]*/, (head) => head.replaceAll("\\", "/"));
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
    const pathname = (this.pathname || "").replace(ENDS_PATH, percent);
    const search = this.search || (typeof this.query === "object" ? querystring.stringify(this.query) : "");
    const isRooted = this.slashes || (hasSlashes(protocol) && host);
    const body = isRooted ? `//${host}${prefixed("/", pathname)}` : `${protocol === "file:" ? "//" : ""}${host}${pathname}`;
    return protocol + body + prefixed("?", search && search.includes("#") ? search.replaceAll("#", "%23") : search) + prefixed("#", this.hash);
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
