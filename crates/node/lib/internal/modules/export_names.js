// The names that a CommonJS file seems to export, for `import { name }`. As in Node, they are found in the source, by
// the forms that people and compilers write. A name in a comment or a string counts too, which does no harm.

const { Module, moduleAt } = require("internal/modules/commonjs");
const { readText } = require("internal/modules/files");

const NAME = String.raw`[\p{ID_Start}$_][\p{ID_Continue}$]*`;
const STRING = String.raw`"[^"\\\n]*"|'[^'\\\n]*'`;
const REQUIRE = String.raw`require\(\s*(${STRING})\s*\)`;
const pattern = (source, flags) => new RegExp(source, flags);

const ASSIGNMENT = pattern(String.raw`\s*(?:\.\s*(${NAME})|\[\s*(${STRING})\s*\])\s*=(?!=)|\s*,\s*(${STRING})|\s*=\s*(?:(\{)|${REQUIRE})`, "uy");
const MEMBER = pattern(String.raw`(?:\s|//.*|/\*[^]*?\*/)*(?:\.\.\.\s*(?:${REQUIRE}|${NAME})|(${NAME}|${STRING})\s*(?::\s*${NAME})?)\s*(,?)`, "uy");
const STAR_HELPER = pattern(String.raw`__export(?:Star)?\(\s*${REQUIRE}`, "gu");
const STAR_LOOP = pattern(String.raw`Object\.keys\((${NAME})\)\.forEach\(function \(key\)`, "gu");

const unquote = (text) => (text[0] === '"' || text[0] === "'" ? text.slice(1, -1) : text);

function matchAt(regexp, source, position) {
  regexp.lastIndex = position;
  return regexp.exec(source);
}

/** Reads `{ a, b: c, ...require("d") }` up to the first value that is more than a name. */
function scanLiteral(source, position, names, sources) {
  for (let found; (found = matchAt(MEMBER, source, position)); position = MEMBER.lastIndex) {
    const [, specifier, key, comma] = found;
    if (specifier) sources.add(unquote(specifier));
    if (key) names.add(unquote(key));
    if (!comma) break;
  }
}

function scan(source, names) {
  const sources = new Set();
  for (let at = source.indexOf("exports"); at >= 0; at = source.indexOf("exports", at + 1)) {
    const before = source.slice(Math.max(0, at - 40), at);
    const isOfModule = /(?<![\w$.])module\s*\.\s*$/.test(before);
    const found = (isOfModule || !/[\w$.]$/.test(before)) && matchAt(ASSIGNMENT, source, at + "exports".length);
    if (!found) continue;
    const [, property, key, defined, literal, specifier] = found;
    if (property ?? key) names.add(unquote(property ?? key));
    if (defined && /Object\s*\.\s*defineProperty\(\s*(?:module\s*\.\s*)?$/.test(before)) names.add(unquote(defined));
    if (isOfModule && literal) scanLiteral(source, ASSIGNMENT.lastIndex, names, sources);
    if (isOfModule && specifier) sources.add(unquote(specifier));
  }
  if (source.includes("__export")) for (const [, specifier] of source.matchAll(STAR_HELPER)) sources.add(unquote(specifier));
  for (const [, variable] of source.matchAll(STAR_LOOP)) {
    const at = source.indexOf(` ${variable} = require(`);
    if (at >= 0) sources.add(unquote(matchAt(pattern(REQUIRE, "gu"), source, at)?.[1] ?? '""'));
  }
  return sources;
}

/** Includes the names of the files that it exports again. */
function exportNames(filename, source, names = new Set(), seen = new Set([filename])) {
  for (const specifier of scan(source, names)) {
    let file;
    try {
      file = Module._resolveFilename(specifier, moduleAt(filename));
    } catch {
      // It may be in a branch that never runs. If it does run, `require` will say what is missing.
      continue;
    }
    if (/^\/.*\.c?js$/s.test(file) && !seen.has(file)) exportNames(file, readText(file), names, seen.add(file));
  }
  return names;
}

module.exports = exportNames;
