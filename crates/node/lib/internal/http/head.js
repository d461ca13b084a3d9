// Reading a message's head. The binding takes the usual ones quickly. Whatever it refuses is read again here, line by
// line, to say what is wrong with it in Node's terms, or to accept it if the program has asked for leniency.

const native = binding("http");
const { TOKEN } = require("internal/fetch/field_names");
const { METHODS } = require("internal/http/constants");

const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
/** Each gives the library's own string, which programs can compare and look up more quickly than a new one. */
const KNOWN_METHODS = new Map(METHODS.map((method) => [method, method]));
const REQUEST_OPENINGS = METHODS.map((method) => `${method} `);
/** By level of validation, the characters that a field's value may not have. */
const NOT_FIELD_TEXT = { strict: /[^\t\x20-\x7e\x80-\xff]/, relaxed: /[\0\r\n\u0100-\uffff]/, insecure: /[\0\r\n\u0100-\uffff]/ };
const TARGET = /^(?:[/*]|[a-z][a-z\d+.-]*:\/\/)/i;

/** `bytesParsed` is how far the message was right. */
function parseError(code, reason, bytesParsed = 0) {
  return Object.assign(new Error(`Parse Error: ${reason}`), { bytesParsed, code, reason });
}

/** Throws unless the text could be the start of a message, so that a peer with another protocol is not kept waiting. */
function checkOpening(text, isRequest) {
  const openings = isRequest ? REQUEST_OPENINGS : ["HTTP/"];
  if (openings.some((opening) => text.startsWith(opening) || opening.startsWith(text))) return;
  const lengths = openings.map((opening) => [...opening].findIndex((character, index) => text[index] !== character));
  if (isRequest) throw parseError("HPE_INVALID_METHOD", "Invalid method encountered", Math.max(...lengths));
  throw parseError("HPE_INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/", lengths[0]);
}

/** Gives the lines before the first empty one and the length with it, or `undefined` if that has not come. */
function splitLines(text, validation) {
  const lines = [];
  for (let start = 0, end; (end = text.indexOf("\n", start)) >= 0; start = end + 1) {
    const hasReturn = text[end - 1] === "\r";
    const line = text.slice(start, hasReturn ? end - 1 : end);
    if (line.includes("\r")) throw parseError("HPE_LF_EXPECTED", "Missing expected LF after header value", start + line.indexOf("\r") + 1);
    if (!hasReturn && validation !== "insecure") throw parseError("HPE_CR_EXPECTED", "Missing expected CR after header value", end);
    if (line === "") return [lines, end + 1];
    lines.push(line);
  }
  return undefined;
}

/** Only spaces and tabs are padding. A loop, since a pattern for the end would take quadratic time. */
function trimPadding(text) {
  let [start, end] = [0, text.length];
  while (text[start] === " " || text[start] === "\t") start++;
  while (end > start && (text[end - 1] === " " || text[end - 1] === "\t")) end--;
  return text.slice(start, end);
}

function toFields(lines, validation) {
  const fields = [];
  for (const line of lines) {
    if (validation === "insecure" && fields.length > 0 && /^[ \t]/.test(line)) {
      fields.push(trimPadding(`${fields.pop()} ${trimPadding(line)}`));
      continue;
    }
    const colon = line.indexOf(":");
    const [name, value] = [line.slice(0, Math.max(colon, 0)), trimPadding(line.slice(colon + 1))];
    if (!TOKEN.test(validation === "insecure" ? name.trimEnd() : name)) throw parseError("HPE_INVALID_HEADER_TOKEN", "Invalid header token");
    if (validation !== "insecure" && NOT_FIELD_TEXT[validation].test(value)) throw parseError("HPE_INVALID_HEADER_TOKEN", "Invalid header value char");
    fields.push(name, value);
  }
  return fields;
}

function toVersion(text) {
  if (!/^HTTP\/(?:1\.[01]|0\.9|2\.0)$/.test(text)) throw parseError("HPE_INVALID_VERSION", "Invalid HTTP version");
  return { major: Number(text[5]), minor: Number(text[7]) };
}

const isTarget = (method, target) => target[0] === "/" || method === "CONNECT" || TARGET.test(target);

function toFirstLine(line, isRequest) {
  if (isRequest) {
    const [method, target = "", ...rest] = line.split(/ +/);
    if (!isTarget(method, target) || /[^\x21-\x7e\x80-\xff]/.test(target)) throw parseError("HPE_INVALID_URL", "Invalid characters in url", method.length + 1);
    return { ...toVersion(rest.join(" ")), line: [method, target] };
  }
  const [version, status] = line.split(" ", 2);
  if (!/^\d{3}$/.test(status)) throw parseError("HPE_INVALID_STATUS", "Invalid status code", version.length + 1);
  return { ...toVersion(version), line: [Number(status), line.slice(`${version} ${status} `.length)] };
}

/** The parser fills in the last three. */
const createHead = (length, major, minor, line, fields) => ({ length, major, minor, line, fields, keepsAlive: false, wantsUpgrade: false, framing: 0 });

function readSlowly(bytes, isRequest, validation) {
  const found = splitLines(bytes.latin1Slice(), validation);
  if (found === undefined) return undefined;
  const [[first, ...rest], length] = found;
  const { major, minor, line } = toFirstLine(first, isRequest);
  return createHead(length, major, minor, line, toFields(rest, validation));
}

/** Longer than any method. */
const OPENING_LENGTH = 16;

/**
 * Gives the head's `length`, its version's `major` and `minor`, a flat list of `fields`, and in `line` the method and the
 * target or the status and its text. Gives `undefined` if it needs more bytes, and throws if they are wrong.
 */
function readHead(bytes, isRequest, validation) {
  const found = isRequest ? native.parseRequest(bytes) : native.parseResponse(bytes);
  if (Array.isArray(found)) {
    const opening = isRequest ? KNOWN_METHODS.get(found[3]) : found[3];
    // The binding drops a status text that is not ASCII.
    const isUsual = isRequest ? opening !== undefined && isTarget(opening, found[4]) : found[4] !== "";
    if (isUsual) return createHead(found[0], 1, found[1], [opening, found[4]], found[2]);
  }
  checkOpening(bytes.latin1Slice(0, Math.min(bytes.length, OPENING_LENGTH)), isRequest);
  return found === undefined ? undefined : readSlowly(bytes, isRequest, validation);
}

/** As `readHead`, with only `length` and `fields`. */
function readTrailers(bytes, validation) {
  if (bytes[0] === CARRIAGE_RETURN && bytes[1] === LINE_FEED) return { length: 2, fields: [] };
  const found = bytes.includes(LINE_FEED) ? splitLines(bytes.latin1Slice(), validation) : undefined;
  return found && { length: found[1], fields: toFields(found[0], validation) };
}

module.exports = { CARRIAGE_RETURN, LINE_FEED, NOT_FIELD_TEXT, TOKEN, parseError, readHead, readTrailers };
