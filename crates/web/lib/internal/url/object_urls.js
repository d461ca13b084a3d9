// The blobs that `URL.createObjectURL` has named. As in Node, a name holds in one thread only.

const { blobOver, contentsOf } = require("internal/buffer/blob");
const { invalidType } = require("internal/coded_errors");
const { parseUrl } = require("internal/url/url");

/** Each blob's contents, by its URL. */
const named = new Map();

function createObjectUrl(blob) {
  const contents = contentsOf(blob);
  if (contents === undefined) throw invalidType("obj", "an instance of Blob", blob);
  const url = `blob:nodedata:${binding("crypto").randomUuid()}`;
  named.set(url, contents);
  return url;
}

const revokeObjectUrl = (url) => void named.delete(parseUrl(url)?.href);

/** @type {(url: string) => Blob | undefined} */
function resolveObjectUrl(url) {
  const contents = named.get(parseUrl(url)?.href.split("#")[0]);
  return contents && blobOver(contents.bytes, contents.type);
}

module.exports = { createObjectUrl, resolveObjectUrl, revokeObjectUrl };
