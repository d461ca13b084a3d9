// The arguments that sockets and servers share.

const { ipVersion } = binding("net");
const { codedError, invalidType, outOfRange, received, validate } = require("internal/errors");

/** The longest that a timer can wait, in milliseconds. */
const MAX_DURATION = 2 ** 31 - 1;

const isIP = (text) => ipVersion(String(text));

/** Takes options, a path, or a port and a host; then perhaps a callback. */
function normalize(args) {
  const [first, second] = args;
  const callback = typeof args.at(-1) === "function" ? args.at(-1) : undefined;
  if (typeof first === "object" && first !== null) return [first, callback];
  if (typeof first === "string" && !(Number(first) >= 0)) return [{ path: first }, callback];
  const port = typeof first === "function" ? undefined : first;
  return [typeof second === "string" ? { port, host: second } : { port }, callback];
}

function toPort(port, name) {
  const number = typeof port === "number" || (typeof port === "string" && port.trim() !== "") ? Number(port) : NaN;
  if (number === (number & 0xffff)) return number;
  throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. Received ${received(port)}.`);
}

/** The milliseconds of a socket's timeout. */
function toDuration(milliseconds, name) {
  if (!(validate.number(milliseconds, name) >= 0 && milliseconds < Infinity)) throw outOfRange(name, "a non-negative finite number", milliseconds);
  if (milliseconds <= MAX_DURATION) return milliseconds;
  const message = `${milliseconds} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${MAX_DURATION}.`;
  process.emitWarning(message, "TimeoutOverflowWarning");
  return MAX_DURATION;
}

/** It may be missing. */
function checkBlockList(list) {
  if (list && !require("internal/net/addresses").BlockList.isBlockList(list)) throw invalidType("options.blockList", "an instance of net.BlockList", list);
  return list || undefined;
}

const toAddress = (parts) => parts && { address: parts[0], family: parts[1], port: parts[2] };

module.exports = { checkBlockList, isIP, normalize, toAddress, toDuration, toPort };
