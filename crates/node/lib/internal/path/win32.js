// Joining, normalizing and resolving Windows paths.

const { validate } = require("internal/errors");

const SEPARATOR = /[\\/]/;
const isSeparator = (character) => character === "/" || character === "\\";

/** A share, a drive or a bare separator. */
const ROOT = /^(?:[\\/]{2}[^\\/]+[\\/]+[^\\/]+[\\/]?|[a-z]:[\\/]?|[\\/])?/i;
const rootOf = (path) => ROOT.exec(path)[0];
/** A device's path is written like a share's, but `..` can undo the device's name. */
const anchorOf = (path) => /^[\\/]{2}[.?][\\/](?=[\\/]*[^\\/])/.exec(path)?.[0] ?? rootOf(path);

function tidyRoot(root) {
  return /^[\\/]{2}/.test(root) ? `\\\\${root.split(/[\\/]+/).filter(Boolean).join("\\")}\\` : root.replace("/", "\\");
}

const DEVICE_NAME = /^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]):/i;

/** A name with a colon could be read as a drive or a device, which would take a relative path out of its folder. */
function keepRelative(given, normal) {
  return DEVICE_NAME.test(given) || /^[a-z]:/i.test(normal) || /.:$|:[\\/]/s.test(given) ? `.\\${normal}` : normal;
}

/** Drops `.`, and `..` with what it undoes. */
function simplify(rest, isRooted) {
  const names = [];
  for (const name of rest.split(SEPARATOR)) {
    if (name === "" || name === ".") continue;
    if (name !== "..") names.push(name);
    else if (names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (!isRooted) names.push(name);
  }
  return names.join("\\");
}

function isAbsolute(path) {
  const root = rootOf(validate.string(path, "path"));
  return isSeparator(root[0]) || isSeparator(root.at(-1));
}

function normalize(path) {
  const [isRooted, root] = [isAbsolute(path), anchorOf(path)];
  const rest = simplify(path.slice(root.length), isRooted) || (isRooted ? "" : ".");
  const normal = tidyRoot(root) + rest + (rest !== "" && isSeparator(path.at(-1)) ? "\\" : "");
  return root === "" ? keepRelative(path, normal) : normal;
}

function resolve(...paths) {
  let [device, rest, isRooted] = ["", "", false];
  for (const path of [process.cwd(), ...paths].reverse()) {
    const root = anchorOf(validate.string(path, "path"));
    const own = tidyRoot(root).replace(/\\$/, "");
    if (own !== "" && device !== "" && own.toLowerCase() !== device.toLowerCase()) continue;
    device ||= own;
    if (!isRooted) [rest, isRooted] = [`${path.slice(root.length)}\\${rest}`, tidyRoot(root).endsWith("\\")];
    if (isRooted && device !== "") break;
  }
  return `${device}\\${simplify(rest, true)}`;
}

function join(...paths) {
  const given = paths.filter((path) => validate.string(path, "path") !== "");
  const joined = given.join("\\");
  // As in Node, a path with a device's name in it is not normalized: the system does not read `..` after one as usual.
  if (joined.split("\\").some((name) => DEVICE_NAME.test(name))) return joined.replaceAll("/", "\\");
  // Joining must not make a root that was not there, such as the two separators that start a share's name.
  const isBare = given.length > 1 && given[0].split(SEPARATOR).every((name) => name === "");
  return normalize(isBare ? `\\.\\${given.slice(1).join("\\")}` : joined);
}

function relative(from, to) {
  const [source, target] = [resolve(validate.string(from, "from")), resolve(validate.string(to, "to"))];
  const [up, down] = [source, target].map((path) => path.split("\\").filter(Boolean));
  let shared = 0;
  while (shared < up.length && shared < down.length && up[shared].toLowerCase() === down[shared].toLowerCase()) shared++;
  // There is no way from one drive or server to another.
  if (shared === 0 && (rootOf(source) !== "\\" || rootOf(target) !== "\\")) return target;
  return [...up.slice(shared).fill(".."), ...down.slice(shared)].join("\\");
}

function toNamespacedPath(path) {
  const full = typeof path === "string" && path !== "" ? resolve(path) : "";
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : /^\\\\[^?.]/.test(full) ? `\\\\?\\UNC${full.slice(1)}` : full || path;
}

module.exports = { isSeparator, rootOf, functions: { resolve, normalize, isAbsolute, join, relative, toNamespacedPath } };
