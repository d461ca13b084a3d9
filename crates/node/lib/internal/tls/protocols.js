// Lists of application protocols (ALPN), which Node keeps as bytes, each name after its length.

const { Buffer } = require("buffer");
const { codedError } = require("internal/errors");

const MAX_NAME_LENGTH = 255;
const MAX_BYTES_PER_UNIT = 3;

function encodeName(name, index) {
  const bytes = Buffer.from(name);
  if (bytes.length <= MAX_NAME_LENGTH) return Buffer.concat([Buffer.of(bytes.length), bytes]);
  const message = `The byte length of the protocol at index ${index} exceeds the maximum length. It must be <= ${MAX_NAME_LENGTH}. Received ${bytes.length}`;
  throw codedError(RangeError, "ERR_OUT_OF_RANGE", message);
}

/** Sets `target.ALPNProtocols`. */
function convertALPNProtocols(protocols, target) {
  if (Array.isArray(protocols)) target.ALPNProtocols = Buffer.concat(protocols.map(encodeName));
  else if (ArrayBuffer.isView(protocols)) target.ALPNProtocols = Buffer.from(new Uint8Array(protocols.buffer, protocols.byteOffset, protocols.byteLength));
}

/** It fits however many bytes its characters take. */
const isShortText = (name) => typeof name === "string" && name !== "" && name.length <= MAX_NAME_LENGTH / MAX_BYTES_PER_UNIT;

/** Each name, as text or bytes. An empty one cannot be sent, and is left out. */
function namesIn(protocols) {
  if (Array.isArray(protocols) && protocols.every(isShortText)) return [...protocols];
  const [converted, names] = [{ ALPNProtocols: [] }, []];
  convertALPNProtocols(protocols, converted);
  const { ALPNProtocols: bytes } = converted;
  for (let start = 0; start < bytes.length; start += 1 + bytes[start]) names.push(bytes.subarray(start + 1, start + 1 + bytes[start]));
  return names.filter((name) => name.length > 0);
}

module.exports = { convertALPNProtocols, namesIn };
