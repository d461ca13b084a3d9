// The arguments that `connect` and `listen` share.

const { codedError, received, unsupported } = require("internal/errors");

/** Takes options, a path, or a port and a host; then perhaps a callback. */
function normalize(args) {
  const [first, second] = args;
  const callback = typeof args.at(-1) === "function" ? args.at(-1) : undefined;
  if (typeof first === "object" && first !== null) return [first, callback];
  if (typeof first === "string" && !(Number(first) >= 0)) return [{ path: first }, callback];
  return [{ port: typeof first === "function" ? undefined : first, host: typeof second === "string" ? second : undefined }, callback];
}

function toPort(port, name) {
  const number = typeof port === "number" || (typeof port === "string" && port.trim() !== "") ? Number(port) : NaN;
  if (number === (number & 0xffff)) return number;
  throw codedError(RangeError, "ERR_SOCKET_BAD_PORT", `${name} should be >= 0 and < 65536. Received ${received(port)}.`);
}

function refuseAbsent(options) {
  const name = ["blockList", "onread", "reusePort"].find((key) => options?.[key]);
  if (name !== undefined) throw unsupported(`the ${name} option of node:net`);
}

const toAddress = (parts) => parts && { address: parts[0], family: parts[1], port: parts[2] };

module.exports = { normalize, refuseAbsent, toAddress, toPort };
