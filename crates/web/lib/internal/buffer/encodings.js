// The names of encodings.

const { codedError } = require("internal/coded_errors");

/** The bindings know an encoding by its place here. */
const NAMES = ["utf8", "utf16le", "latin1", "ascii", "base64", "base64url", "hex"];
const [UTF8, UTF16, LATIN1, ASCII, BASE64, BASE64URL, HEX] = NAMES.keys();

const IDS = new Map([...NAMES.map((name, id) => [name, id]), ["utf-8", UTF8], ["binary", LATIN1]]);
for (const alias of ["utf-16le", "ucs2", "ucs-2"]) IDS.set(alias, UTF16);

const findEncoding = (name) => IDS.get(name) ?? IDS.get(`${name}`.toLowerCase());
const unknownEncoding = (name) => codedError(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${String(name)}`);

/** No name means UTF-8. */
function encodingOf(name) {
  const id = name ? findEncoding(name) : UTF8;
  if (id === undefined) throw unknownEncoding(name);
  return id;
}

module.exports = { ASCII, BASE64, BASE64URL, HEX, LATIN1, NAMES, UTF16, UTF8, encodingOf, findEncoding, unknownEncoding };
