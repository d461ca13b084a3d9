// What the algorithms share: their errors, and the running of their work.

const { DOMException } = require("internal/events/exception");
const { runSlowly } = require("internal/host");

/** Less input than this is done with in about the time that it takes to hand it to another thread. */
const QUICK_SIZE = 64 * 1024;

const named = (name) => (message, cause = undefined) => new DOMException(message, cause === undefined ? name : { name, cause });
const [dataError, invalidAccess, notSupported, operationError, syntaxError] = ["Data", "InvalidAccess", "NotSupported", "Operation", "Syntax"].map((name) => named(`${name}Error`));

function failOperation(cause) {
  throw operationError("The operation failed for an operation-specific reason", cause);
}

/**
 * Runs a binding, which takes its copy of the input at once. Gives the result or a promise of it.
 * @param {(isTask: boolean) => unknown} start
 * @param {number} [size] Of the input, for work that is quick if that is small.
 */
function perform(start, size = Infinity) {
  try {
    return size < QUICK_SIZE ? start(false) : runSlowly(start).catch(failOperation);
  } catch (error) {
    return failOperation(error);
  }
}

function checkUsages(usages, allowed, what) {
  if (usages.some((usage) => !allowed.includes(usage))) throw syntaxError(`Unsupported key usage for ${what} key`);
}

/** Keeps that many bits, and clears the rest of their last byte. */
function truncate(buffer, bits) {
  const bytes = new Uint8Array(buffer.slice(0, Math.ceil(bits / 8)));
  if (bits % 8 !== 0) bytes[bytes.length - 1] &= 0xff << (8 - (bits % 8));
  return bytes.buffer;
}

module.exports = { checkUsages, dataError, invalidAccess, notSupported, operationError, perform, syntaxError, truncate };
