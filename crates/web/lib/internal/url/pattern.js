// URLPattern.

const { codedError, invalidType } = require("internal/coded_errors");
const { Component } = require("internal/url/pattern_component");
const { ENCODERS, PARTS, SPECIAL, matchesSpecialScheme, partsOfInit, partsOfUrl, splitPattern } = require("internal/url/pattern_parts");
const { invalidPattern } = require("internal/url/pattern_tokens");
const { parseUrl } = require("internal/url/url");
const { exposeAsInterface, isObject, toDictionary, toUSVString, unwrapped } = require("internal/webidl");

/** In the order in which Web IDL reads them. */
const INIT_MEMBERS = ["baseURL", ...PARTS].sort();

/** A string, or a plain object of strings. */
function toInput(given) {
  if (typeof given === "string") return given.toWellFormed();
  if (given != null && !isObject(given)) throw invalidType("input", "of type string or object", given);
  const members = INIT_MEMBERS.map((name) => [name, given?.[name]]).filter(([, value]) => value !== undefined);
  return Object.fromEntries(members.map(([name, value]) => [name, toUSVString(value)]));
}

function compile(input, baseURL, ignoresCase) {
  const init = typeof input === "string" ? { ...splitPattern(input), baseURL } : input;
  if (typeof input === "string" && (init.protocol ?? baseURL) === undefined) throw invalidPattern("a relative pattern needs a base URL");
  if (typeof input !== "string" && baseURL !== undefined) throw invalidPattern("an object has its base URL in itself");
  const { protocol = "*", username = "*", password = "*", hostname = "*", port = "*", pathname = "*", search = "*", hash = "*" } = partsOfInit(init, true);
  const scheme = new Component(protocol, ENCODERS.protocol);
  const isHierarchical = matchesSpecialScheme(scheme);
  return {
    protocol: scheme,
    username: new Component(username, ENCODERS.username),
    password: new Component(password, ENCODERS.password),
    hostname: new Component(hostname, /^(?:\[.|[\\{]\[)/s.test(hostname) ? ENCODERS.ipv6 : ENCODERS.hostname, { delimiter: "." }),
    port: new Component(port === SPECIAL[protocol] ? "" : port, ENCODERS.port),
    pathname: new Component(pathname, isHierarchical ? ENCODERS.pathname : ENCODERS.opaquePath, { ...(isHierarchical && { delimiter: "/", prefix: "/" }), ignoresCase }),
    search: new Component(search, ENCODERS.search, { ignoresCase }),
    hash: new Component(hash, ENCODERS.hash, { ignoresCase }),
  };
}

/** Gives the converted arguments of `test` or `exec`, and the parts of their URL unless that is not valid. */
function toSubject(given, givenBase) {
  const inputs = [toInput(given), ...(givenBase === undefined ? [] : [toUSVString(givenBase)])];
  if (typeof inputs[0] === "string") {
    const url = parseUrl(...inputs);
    return [inputs, url && partsOfUrl(url)];
  }
  if (inputs.length > 1) throw codedError(TypeError, "ERR_OPERATION_FAILED", "Failed to match URLPattern: an object has its base URL in itself");
  try {
    return [inputs, partsOfInit(inputs[0], false)];
  } catch {
    return [inputs, null];
  }
}

let componentsOf;

class URLPattern {
  #components;

  static {
    componentsOf = (receiver) => {
      const pattern = unwrapped(receiver);
      if (!(isObject(pattern) && #components in pattern)) throw new TypeError("Illegal invocation");
      return pattern.#components;
    };
    for (const part of PARTS) {
      const accessor = { get [part]() { return componentsOf(this)[part].pattern; } };
      Object.defineProperties(this.prototype, Object.getOwnPropertyDescriptors(accessor));
    }
  }

  constructor(input = undefined, second = undefined, third = undefined) {
    const hasBase = arguments.length > 2 || typeof second === "string";
    const pattern = toInput(input);
    const baseURL = hasBase ? toUSVString(second) : undefined;
    this.#components = compile(pattern, baseURL, Boolean(toDictionary(hasBase ? third : second, "options").ignoreCase));
  }

  get hasRegExpGroups() {
    return Object.values(componentsOf(this)).some((component) => component.hasRegExpGroups);
  }

  exec(input = undefined, baseURL = undefined) {
    const [components, [inputs, parts]] = [componentsOf(this), toSubject(input, baseURL)];
    const result = { inputs };
    return parts && PARTS.every((part) => (result[part] = components[part].exec(parts[part] ?? ""))) ? result : null;
  }

  test(input = undefined, baseURL = undefined) {
    const [components, [, parts]] = [componentsOf(this), toSubject(input, baseURL)];
    return parts !== null && PARTS.every((part) => components[part].test(parts[part] ?? ""));
  }
}

exposeAsInterface(URLPattern);
require("internal/clone/clone").forbidCloning(URLPattern);

module.exports = { URLPattern };
