// Whether a list of fields that has been received is a request, a response or trailers. What passes cannot mean one thing here and
// another to an HTTP/1 server that it is passed on to. The characters of names and values have been checked while decoding.

const { TOKEN } = require("internal/http/head");
const { CONNECTION_FIELDS } = require("internal/http2/protocol");

const COLON = 0x3a;
const LENGTH = /^\d{1,15}$/;
const STATUS = /^[1-9]\d\d$/;
const SCHEME = /^[a-z][a-z\d+.-]*$/i;
const AUTHORITY = /^[\w!$%&'()*+,.:;=@[\]~-]+$/;
const PATH = /^[^ \t]+$/;
const SWITCHING_PROTOCOLS = 101;

/** The fields that the protocol itself needs, or `undefined` if the list is malformed. */
function summarize(fields) {
  const found = { method: undefined, scheme: undefined, authority: undefined, path: undefined, protocol: undefined, status: undefined, host: undefined, length: undefined, pseudoCount: 0 };
  let index = 0;
  for (; index < fields.length && fields[index].charCodeAt(0) === COLON; index += 2) {
    const value = fields[index + 1];
    switch (fields[index]) {
      case ":method": found.method = value; break;
      case ":scheme": found.scheme = value; break;
      case ":authority": found.authority = value; break;
      case ":path": found.path = value; break;
      case ":protocol": found.protocol = value; break;
      case ":status": found.status = value; break;
      default: return undefined;
    }
    // A name that comes twice shows as a count that the kind of message does not explain.
    found.pseudoCount++;
  }
  for (; index < fields.length; index += 2) {
    const name = fields[index];
    const value = fields[index + 1];
    if (name.charCodeAt(0) === COLON || CONNECTION_FIELDS.has(name) || (name === "te" && value.toLowerCase() !== "trailers")) return undefined;
    if (name === "content-length") {
      if (found.length !== undefined || !LENGTH.test(value)) return undefined;
      found.length = Number(value);
    } else if (name === "host") {
      if (found.host !== undefined || !AUTHORITY.test(value)) return undefined;
      found.host = value;
    }
  }
  return found;
}

function hasTarget({ method, scheme, path }) {
  if (scheme === undefined || path === undefined || !PATH.test(path)) return false;
  if (scheme !== "https" && scheme !== "http" && !/^https?$/i.test(scheme)) return SCHEME.test(scheme);
  return path[0] === "/" || (path === "*" && method === "OPTIONS");
}

/** Gives its summary, or `undefined`. */
function checkRequest(fields, allowsExtendedConnect) {
  const found = summarize(fields);
  if (found?.method === undefined || !TOKEN.test(found.method)) return undefined;
  const { method, authority, protocol, pseudoCount } = found;
  if (authority === undefined ? found.host === undefined || method === "CONNECT" : !AUTHORITY.test(authority)) return undefined;
  if (method === "CONNECT") found.length = undefined;
  // A plain tunnel has only its method and authority. Any other request has a method, a scheme and a path.
  if (method === "CONNECT" && protocol === undefined) return pseudoCount === 2 ? found : undefined;
  if (protocol !== undefined && !(method === "CONNECT" && allowsExtendedConnect)) return undefined;
  return hasTarget(found) && pseudoCount === 3 + (authority !== undefined) + (protocol !== undefined) ? found : undefined;
}

/** Gives its status and the length that its body must have, or `undefined`. */
function checkResponse(fields, requestMethod) {
  const found = summarize(fields);
  if (found?.pseudoCount !== 1 || !STATUS.test(found.status)) return undefined;
  const status = Number(found.status);
  if (status === SWITCHING_PROTOCOLS) return undefined;
  const isTunnel = requestMethod === "CONNECT" && status < 300;
  return { status, length: isTunnel ? undefined : requestMethod === "HEAD" || status === 204 || status === 304 ? 0 : found.length };
}

const areTrailers = (fields) => summarize(fields)?.pseudoCount === 0;

module.exports = { areTrailers, checkRequest, checkResponse };
