// The rules of `url.resolve`. They are near to those of RFC 3986, but the base may be relative too, and programs rely on
// where they differ:
//
// - A reference with a host or a protocol of its own keeps its dots, unless its protocol is the base's.
// - Under another web protocol, a reference with no host takes its first name for one.
// - Under a protocol such as `mailto:`, the host is only the first name of the path, and a reference can replace it.

/** @typedef {Record<string, any>} Parts The fields of a `Url`. */

const namesOf = (pathname) => (pathname ? pathname.split("/") : []);
const isDots = (name) => name === "." || name === "..";
const isRooted = ({ pathname }) => pathname?.startsWith("/") ?? false;

/** A `..` with nothing before it is kept only if `mayClimb`. */
function withoutDots(names, mayClimb) {
  const kept = [];
  for (const name of names) {
    if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!isDots(name) || (name === ".." && mayClimb)) kept.push(name);
  }
  return kept;
}

/** @type {(base: Parts, relative: Parts) => Parts} */
function underOtherWebProtocol(base, relative) {
  const parts = { ...relative, slashes: base.slashes || relative.slashes };
  if (relative.host || relative.protocol === "file:") return { ...parts, host: relative.host || "" };
  const [, host, pathname] = /^\/*([^/]*)(.*)$/s.exec(relative.pathname ?? "");
  return { ...parts, host, hostname: host, pathname: pathname || "/" };
}

/** The host is the first name, and may hold a user's. */
function withHostAsName({ host, pathname }) {
  const names = namesOf(pathname);
  return host ? [host, ...names.slice(names[0] === "" ? 1 : 0)] : names;
}

function hostFrom(name = "") {
  const [auth, host] = name.indexOf("@") > 0 ? name.split("@") : [undefined, name];
  return { host, hostname: host, port: null, ...(auth && { auth }) };
}

/** @type {(base: Parts, relative: Parts, isOpaque: boolean) => Parts} All but the path. */
function mergeAuthorityAndQuery(base, relative, isOpaque) {
  const { search, query } = relative.host || relative.pathname || relative.search !== null ? relative : base;
  const parts = { ...base, search, query, slashes: base.slashes || relative.slashes };
  if (isOpaque && relative.protocol) parts.auth = null;
  if (!isOpaque && relative.host !== null && (relative.host || isRooted(relative))) {
    Object.assign(parts, { host: relative.host, hostname: relative.hostname, port: relative.port, auth: relative.host === base.host ? base.auth : null });
  }
  return { ...parts, auth: relative.auth || parts.auth };
}

/** @type {(base: Parts, relative: Parts, isOpaque: boolean) => Parts} */
function merge(base, relative, isOpaque) {
  const parts = mergeAuthorityAndQuery(base, relative, isOpaque);
  const [baseNames, ownNames] = [base, relative].map((url) => (isOpaque ? withHostAsName(url) : namesOf(url.pathname)));
  const isAbsolute = Boolean(relative.host) || isRooted(relative);
  if (!isAbsolute && ownNames.length === 0 && relative.search !== null) return parts;
  const joined = isAbsolute ? ownNames : ownNames.length > 0 ? [...baseNames.slice(0, -1), ...ownNames] : baseNames;
  if (joined.length === 0) return { ...parts, pathname: null };

  const hasTop = isAbsolute || isRooted(base) || Boolean(base.host && relative.pathname);
  const startsAtRoot = hasTop && (!isOpaque || baseNames[0] === "" || ownNames[0] === "");
  const isFolder = joined.at(-1) === "" || (isDots(joined.at(-1)) && (joined.length > 1 || (!isOpaque && Boolean(parts.host))));
  const names = withoutDots(joined, !hasTop);
  if (startsAtRoot && names[0] !== "") names.unshift("");
  if (isFolder && !names.join("/").endsWith("/")) names.push("");
  if (isOpaque) Object.assign(parts, hostFrom(names[0] === "" ? "" : names.shift()));
  if (parts.host && names.length > 0 && (isOpaque || names[0] !== "")) names.unshift("");
  return { ...parts, pathname: names.length > 0 ? names.join("/") : null };
}

/**
 * All the fields but `hash`, `path` and `href`.
 * @type {(base: Parts, relative: Parts, isWebProtocol: (protocol: string | null) => boolean) => Parts}
 */
function resolveParts(base, relative, isWebProtocol) {
  if (relative.href === "") return base;
  if (relative.slashes && !relative.protocol) {
    return { ...relative, protocol: base.protocol, pathname: relative.pathname || (isWebProtocol(base.protocol) && relative.hostname ? "/" : null) };
  }
  if (relative.protocol && relative.protocol !== base.protocol) return isWebProtocol(relative.protocol) ? underOtherWebProtocol(base, relative) : relative;
  return merge(base, relative, Boolean(base.protocol) && !isWebProtocol(base.protocol));
}

module.exports = { resolveParts };
