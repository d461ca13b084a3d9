// The responses that need no network: those to `data:` and `blob:` URLs. Each function throws the cause of a failure.

const { decodeBase64 } = require("internal/buffer/base64");
const { contentsOf } = require("internal/buffer/blob");
const { decode, percentDecodeToBytes } = require("internal/buffer/bytes");
const { LATIN1 } = require("internal/buffer/encodings");
const { MIMEType } = require("internal/util/mime");

/** @typedef {{ status: number, statusText: string, fields: string[], bytes: Uint8Array }} Answer */

/** @returns {Answer} <https://fetch.spec.whatwg.org/#data-urls> */
function readDataUrl({ url }) {
  const [, head, data] = /^data:([^,#]*),([^#]*)/.exec(url.href) ?? [];
  if (head === undefined) throw new Error("failed to fetch the data URL");
  const name = head.trim().replace(/; *base64$/i, "");
  const bytes = name === head.trim() ? percentDecodeToBytes(data) : decodeBase64(decode(percentDecodeToBytes(data), LATIN1));
  const type = MIMEType.parse(name.startsWith(";") ? `text/plain${name}` : name) ?? "text/plain;charset=US-ASCII";
  return { status: 200, statusText: "OK", fields: ["content-type", `${type}`], bytes };
}

/** Gives the first and the last byte's index. */
function toRange(header, size) {
  const [, first, last] = /^bytes[ \t]*=[ \t]*(\d*)[ \t]*-[ \t]*(\d*)$/.exec(header) ?? [];
  const range = first ? [Number(first), Math.min(last || Infinity, size - 1)] : [Math.max(size - last, 0), size - 1];
  if (!(first || last) || range[0] > range[1]) throw new Error("failed to fetch the blob URL: its range is not valid");
  return range;
}

/** @returns {Answer} */
function readBlobUrl({ blob: named, method, headerList }) {
  const blob = contentsOf(named);
  if (blob === undefined || method !== "GET") throw new Error(blob ? "invalid method" : "the blob URL is unknown, or has been revoked");
  const describe = (bytes) => ["content-length", `${bytes.length}`, "content-type", blob.type];
  if (!headerList.has("range")) return { status: 200, statusText: "OK", fields: describe(blob.bytes), bytes: blob.bytes };
  const [first, last] = toRange(headerList.get("range"), blob.bytes.length);
  const bytes = blob.bytes.subarray(first, last + 1);
  return { status: 206, statusText: "Partial Content", fields: [...describe(bytes), "content-range", `bytes ${first}-${last}/${blob.bytes.length}`], bytes };
}

/** @returns {Answer} */
function answerLocally(request) {
  const { protocol } = request.url;
  if (protocol === "data:") return readDataUrl(request);
  if (protocol === "blob:") return readBlobUrl(request);
  throw new Error("unknown scheme");
}

module.exports = { answerLocally };
