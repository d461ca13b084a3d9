// Forms as `multipart/form-data`: <https://html.spec.whatwg.org/#multipart-form-data>, and RFC 7578.

const native = binding("buffer");
const { decodeBase64 } = require("internal/buffer/base64");
const { contentsOf, fileOver } = require("internal/buffer/blob");
const { concat, decode, encodeUtf8 } = require("internal/buffer/bytes");
const { UTF8 } = require("internal/buffer/encodings");
const { percentDecode } = require("internal/url/form_encoding");
const { unwrapped } = require("internal/webidl");

const LINE_END = encodeUtf8("\r\n");
const HEAD_END = encodeUtf8("\r\n\r\n");
const [DASH, SPACE, TAB] = encodeUtf8("- \t");
/** The most bytes in the headers of one part. */
const MAX_HEAD_SIZE = 16 * 1024;
/** A backslash is no escape here: browsers send a Windows path as it is. */
const PARAMETER = /;[ \t]*([\w*-]+)=(?:"([^"]*)"|([^;]*))/g;

const withCrLf = (text) => text.replace(/\r\n?|\n/g, "\r\n");
const quoted = (name) => `"${name.replace(/[\n\r"]/g, encodeURIComponent)}"`;
const unquoted = (name) => name.replace(/%(?:0A|0D|22)/gi, decodeURIComponent);

/** @returns {{ content: Uint8Array, type: string }} The boundary is random, so that no value can end its part early. */
function serializeMultipart(pairs) {
  const boundary = `----formdata-${binding("crypto").randomUuid().replaceAll("-", "")}`;
  const pieces = pairs.flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrLf(name))}`;
    if (typeof value === "string") return [encodeUtf8(`${head}\r\n\r\n${withCrLf(value)}\r\n`)];
    const { bytes, type } = contentsOf(unwrapped(value));
    return [encodeUtf8(`${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type || "application/octet-stream"}\r\n\r\n`), bytes, LINE_END];
  });
  return { content: concat([...pieces, encodeUtf8(`--${boundary}--\r\n`)]), type: `multipart/form-data; boundary=${boundary}` };
}

const malformed = (reason) => new TypeError("Failed to parse body as FormData.", { cause: new TypeError(reason) });

/** A part starts with the end of its boundary's line. */
function parsePart(part) {
  const headEnd = native.find(part.subarray(0, MAX_HEAD_SIZE), HEAD_END, 0, false);
  if (headEnd === undefined) throw malformed("the headers of a part do not end");
  const lines = decode(part.subarray(0, headEnd), UTF8).split("\r\n");
  const field = (name) => lines.find((line) => line.toLowerCase().startsWith(`${name}:`))?.slice(name.length + 1).trim();
  const disposition = field("content-disposition") ?? "";
  const parameters = new Map(Array.from(disposition.matchAll(PARAMETER), ([, name, inQuotes, bare]) => [name.toLowerCase(), unquoted(inQuotes ?? bare.trim())]));
  if (!/^form-data\s*;/i.test(disposition) || !parameters.has("name")) throw malformed("a part has no name");
  const extendedName = parameters.get("filename*")?.replace(/^utf-8'[^']*'/i, "");
  const fileName = extendedName === undefined ? parameters.get("filename") : percentDecode(extendedName);
  const sent = part.subarray(headEnd + HEAD_END.length);
  const bytes = field("content-transfer-encoding")?.toLowerCase() === "base64" ? decodeBase64(decode(sent, UTF8)) : sent;
  return [parameters.get("name"), fileName === undefined ? decode(bytes, UTF8) : fileOver(bytes, field("content-type") ?? "text/plain", fileName)];
}

/** The files keep `bytes`, so nothing may change those afterwards. */
function parseMultipart(bytes, boundary) {
  if (!boundary) throw malformed("the Content-Type has no boundary");
  const delimiter = encodeUtf8(`\r\n--${boundary}`);
  const first = native.find(bytes, delimiter.subarray(LINE_END.length), 0, false);
  if (first === undefined) throw malformed("the body does not have its boundary");
  const pairs = [];
  for (let start = first + delimiter.length - LINE_END.length; bytes[start] !== DASH || bytes[start + 1] !== DASH; ) {
    while (bytes[start] === SPACE || bytes[start] === TAB) start++;
    const end = native.find(bytes, delimiter, start, false);
    if (end === undefined) throw malformed("the body ends before its last boundary");
    if (bytes[start] !== LINE_END[0]) throw malformed("a boundary does not end its line");
    pairs.push(parsePart(bytes.subarray(start, end)));
    start = end + delimiter.length;
  }
  return pairs;
}

module.exports = { parseMultipart, serializeMultipart };
