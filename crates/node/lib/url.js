// <https://nodejs.org/api/url.html>

const native = binding("url");
const { codedError, validate } = require("internal/errors");
const { defineLazily } = require("internal/lazy");
const legacy = require("internal/url/legacy");
const { URLSearchParams } = require("internal/url/search_params");
const { URL } = require("internal/url/url");
const { deprecationForPrograms } = require("internal/util/deprecations");

const warnOfParse = deprecationForPrograms("DEP0169", "`url.parse()` behavior is not standardized and prone to errors that have security implications. "
  + "Use the WHATWG URL API instead.");

function parse(input, parsesQuery, slashesDenoteHost) {
  warnOfParse(parse);
  return legacy.parse(input, parsesQuery, slashesDenoteHost);
}

function format(given, options) {
  if (!(given instanceof URL)) return legacy.format(given);
  const { auth = true, fragment = true, search = true, unicode = false } = validate.object(options ?? {}, "options");
  const url = Object.assign(new URL(given), !auth && { username: "", password: "" }, !fragment && { hash: "" }, !search && { search: "" });
  if (!unicode || !url.hostname) return url.href;
  return url.href.replace(/^([^/]*\/\/(?:[^/@]*@)?)([^/:?#]*)/, (_, head, name) => head + (native.domainToUnicode(name) || name));
}

function urlToHttpOptions(url) {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = validate.object(url, "url");
  const options = { __proto__: null, ...url, protocol, hostname: hostname?.replace(/^\[(.*)\]$/, "$1"), hash, search, pathname };
  Object.assign(options, { path: (pathname ?? "") + (search ?? ""), href });
  if (port !== "") options.port = Number(port);
  if (username || password) options.auth = `${decodeURIComponent(username)}:${decodeURIComponent(password)}`;
  return options;
}

function toDomain(args) {
  if (args.length === 0) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "domain" argument must be specified');
  return `${args[0]}`;
}

module.exports = {
  ...legacy,
  ...require("internal/url/files"),
  URL,
  URLSearchParams,
  format,
  parse,
  urlToHttpOptions,
  domainToASCII: (...args) => native.domainToASCII(toDomain(args)),
  domainToUnicode: (...args) => native.domainToUnicode(toDomain(args)),
};
defineLazily(module.exports, "URLPattern", () => require("internal/url/pattern").URLPattern);
