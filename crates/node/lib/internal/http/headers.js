// The headers of an outgoing message: the methods that change them, and fixing the head, which decides how the body is
// framed and whether the connection is kept.

const { codedError, invalidType, validate } = require("internal/errors");
const { keyOf } = require("internal/fetch/field_names");
const { FieldTable } = require("internal/http/field_table");
const { checkName, checkValue, linesOf, pairsOf, validateHeaderName } = require("internal/http/fields");

const HEADERS = Symbol("headers");
const NONE = Object.freeze([]);

const toKey = (name) => keyOf(validate.string(name, "name"));

function createHeaders(options) {
  return {
    /** @type {FieldTable | null} `null` until a field is set. */
    table: null,
    /** Defaults that the program has removed. */
    removed: NONE,
    unique: Array.isArray(options?.uniqueHeaders) ? options.uniqueHeaders.map(toKey) : NONE,
    validation: options?.validation ?? "strict",
    trailers: "",
    /** The Content-Length that the program gave. */
    promisedLength: NaN,
  };
}

const fieldsOf = (message) => message[HEADERS].table?.fields ?? [];

function requireUnsent(message, verb) {
  if (message._header) throw codedError(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);
}

const date = { second: 0, text: "", line: "" };

function currentDate() {
  const second = Math.floor(Date.now() / 1000);
  if (second === date.second) return date.text;
  const text = new Date().toUTCString();
  return Object.assign(date, { second, text, line: ["Date: ", text, "\r\n"].join("") }).text;
}

function dateLine() {
  currentDate();
  return date.line;
}

/** Gives the lines of the program's own fields, and notes in `given` those that the runtime would otherwise add. */
function ownLines(message, pairs, isChecked, given) {
  const headers = message[HEADERS];
  let text = "";
  for (const pair of pairs) {
    const name = pair[0];
    const key = isChecked ? pair[2] : checkName(name);
    // Unlike a list or an object, a string cannot have changed since it was checked.
    const lines = isChecked && typeof pair[1] === "string" ? `${name}: ${pair[1]}\r\n` : linesOf(name, pair[1], headers);
    text += lines;
    switch (lines === "" ? "" : key) {
      case "connection":
        given.connection = true;
        if (/\bclose\b/i.test(pair[1])) message._last = true;
        else message.shouldKeepAlive = true;
        break;
      case "transfer-encoding":
        given.coding = true;
        message.chunkedEncoding ||= /\bchunked\b/i.test(pair[1]);
        break;
      case "content-length":
        given.length = true;
        headers.promisedLength = Number(pair[1]);
        break;
      case "date": given.date = true; break;
      case "keep-alive": given.keepAlive = true; break;
      case "trailer": given.trailer = true; break;
    }
  }
  return text;
}

function connectionLines(message, given) {
  if (message[HEADERS].removed.includes("connection") && !given.connection) {
    message._last = !message.shouldKeepAlive;
    return "";
  }
  if (given.connection) return "";
  if (!(message.shouldKeepAlive && (given.length || message.useChunkedEncodingByDefault || message.agent))) message._last = true;
  else if (!message.maxRequestsOnConnectionReached) return given.keepAlive ? KEEP_ALIVE : keepAliveLines(message);
  return "Connection: close\r\n";
}

const KEEP_ALIVE = "Connection: keep-alive\r\n";
/** The latest that were made, which a server's next response has too. */
const keepAlive = { timeout: 0, most: 0, lines: KEEP_ALIVE };

function keepAliveLines({ _keepAliveTimeout: timeout, _maxRequestsPerSocket: most }) {
  if (timeout === keepAlive.timeout && most === keepAlive.most) return keepAlive.lines;
  const limits = timeout > 0 ? ["Keep-Alive: timeout=", Math.floor(timeout / 1000), most > 0 ? `, max=${most}` : "", "\r\n"] : [];
  return Object.assign(keepAlive, { timeout, most, lines: [KEEP_ALIVE, ...limits].join("") }).lines;
}

function framingLine(message, given) {
  const { removed } = message[HEADERS];
  if (given.length || given.coding || !message._hasBody) return "";
  if (message.useChunkedEncodingByDefault) {
    if (message._contentLength !== null && !given.trailer && !removed.includes("content-length")) return `Content-Length: ${message._contentLength}\r\n`;
    message.chunkedEncoding = !removed.includes("transfer-encoding");
    if (message.chunkedEncoding) return "Transfer-Encoding: chunked\r\n";
  }
  // Only the end of the connection can mark the end of this body.
  message._last = true;
  return "";
}

/** `firstLine` has its line break. With `pairs`, those are the fields, in the place of any that were set. */
function storeHead(message, firstLine, pairs = undefined) {
  const given = { connection: false, coding: false, length: false, date: false, keepAlive: false, trailer: false };
  let text = firstLine + ownLines(message, pairs ?? fieldsOf(message), pairs === undefined, given);
  if (message.sendDate && !given.date) text += dateLine();
  // These have no body, so a peer that believed the header would wait for one, or misread the next response.
  if (message.chunkedEncoding && (message.statusCode === 204 || message.statusCode === 304)) message.chunkedEncoding = message.shouldKeepAlive = false;
  text += connectionLines(message, given) + framingLine(message, given);
  if (given.trailer && !message.chunkedEncoding) throw codedError(Error, "ERR_HTTP_TRAILER_INVALID", "Trailers are invalid with this transfer encoding");
  message._header = `${text}\r\n`;
}

const headerMethods = {
  setHeader(name, value) {
    requireUnsent(this, "set");
    const [key, headers] = [checkName(name), this[HEADERS]];
    checkValue(name, value, headers.validation);
    if (headers.table === null) headers.table = new FieldTable([name, value, key]);
    else headers.table.set(key, name, value);
    return this;
  },

  appendHeader(name, value) {
    requireUnsent(this, "append");
    const key = checkName(name);
    checkValue(name, value, this[HEADERS].validation);
    const known = this[HEADERS].table?.get(key);
    if (known === undefined) return this.setHeader(name, value);
    known[1] = [known[1], value].flat();
    return this;
  },

  setHeaders(headers) {
    requireUnsent(this, "set");
    if (Array.isArray(headers) || typeof headers?.keys !== "function" || typeof headers.get !== "function") {
      throw invalidType("headers", "an instance of Headers or Map", headers);
    }
    const cookies = [];
    for (const [name, value] of headers) {
      if (name.toLowerCase() === "set-cookie") this.setHeader(name, (cookies.push(value), cookies.flat()));
      else this.setHeader(name, value);
    }
    return this;
  },

  getHeader(name) {
    const key = toKey(name);
    return this[HEADERS].table?.get(key)?.[1];
  },

  getHeaders() {
    const headers = { __proto__: null };
    for (const [, value, key] of fieldsOf(this)) headers[key] = value;
    return headers;
  },

  getHeaderNames() {
    return fieldsOf(this).map(([, , key]) => key);
  },

  getRawHeaderNames() {
    return fieldsOf(this).map(([name]) => name);
  },

  hasHeader(name) {
    const key = toKey(name);
    return this[HEADERS].table?.get(key) !== undefined;
  },

  removeHeader(name) {
    const [key, headers] = [toKey(name), this[HEADERS]];
    requireUnsent(this, "remove");
    headers.table?.delete(key);
    if (key === "date") this.sendDate = false;
    else if (!headers.removed.includes(key)) headers.removed = [...headers.removed, key];
  },

  addTrailers(trailers) {
    const lines = pairsOf(trailers).map(([name, value]) => (validateHeaderName(name, "Trailer name"), linesOf(name, value, this[HEADERS], "trailer")));
    this[HEADERS].trailers = lines.join("");
  },
};

module.exports = { HEADERS, createHeaders, currentDate, headerMethods, requireUnsent, storeHead };
