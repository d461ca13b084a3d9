// DOMException and QuotaExceededError.

const { defineCloning } = require("internal/clone/clone");
const { exposeAsInterface, unwrapped } = require("internal/webidl");

/** The legacy codes start at 1. A code that nothing has any longer has no name. */
const LEGACY = `IndexSize:INDEX_SIZE :DOMSTRING_SIZE HierarchyRequest:HIERARCHY_REQUEST WrongDocument:WRONG_DOCUMENT
  InvalidCharacter:INVALID_CHARACTER :NO_DATA_ALLOWED NoModificationAllowed:NO_MODIFICATION_ALLOWED NotFound:NOT_FOUND
  NotSupported:NOT_SUPPORTED InUseAttribute:INUSE_ATTRIBUTE InvalidState:INVALID_STATE Syntax:SYNTAX
  InvalidModification:INVALID_MODIFICATION Namespace:NAMESPACE InvalidAccess:INVALID_ACCESS :VALIDATION TypeMismatch:TYPE_MISMATCH
  Security:SECURITY Network:NETWORK Abort:ABORT URLMismatch:URL_MISMATCH QuotaExceeded:QUOTA_EXCEEDED Timeout:TIMEOUT
  InvalidNodeType:INVALID_NODE_TYPE DataClone:DATA_CLONE`.split(/\s+/).map((row) => row.split(":"));

class DOMException extends Error {
  #name;
  #message;

  constructor(message = "", options = "Error") {
    const hasOptions = typeof options === "object" && options !== null;
    super(undefined, hasOptions ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${hasOptions ? (options.name ?? "Error") : options}`;
  }

  get name() {
    return #name in this ? this.#name : "Error";
  }

  get message() {
    return #message in this ? this.#message : "";
  }

  get code() {
    const own = unwrapped(this).#name;
    return LEGACY.findIndex(([name]) => name !== "" && `${name}Error` === own) + 1;
  }
}

LEGACY.forEach(([, constant], index) => {
  for (const holder of [DOMException, DOMException.prototype]) {
    Object.defineProperty(holder, `${constant}_ERR`, { value: index + 1, enumerable: true });
  }
});

defineCloning(DOMException, {
  file: "internal/events/exception",
  describe: (error) => [error.message, { name: error.name, ...(Object.hasOwn(error, "cause") && { cause: error.cause }) }, error.stack],
  revive: ([message, options, stack]) => Object.assign(new DOMException(message, options), { stack }),
});

function toAmount(value, name) {
  if (value === undefined) return null;
  const amount = +value;
  if (!Number.isFinite(amount)) throw new TypeError(`options.${name} must be a finite number`);
  if (amount < 0) throw new RangeError(`options.${name} must not be negative`);
  return amount;
}

class QuotaExceededError extends DOMException {
  #quota;
  #requested;

  constructor(message = "", options = undefined) {
    super(message, "QuotaExceededError");
    this.#quota = toAmount(options?.quota, "quota");
    this.#requested = toAmount(options?.requested, "requested");
    if ((this.#requested ?? Infinity) < this.#quota) throw new RangeError("options.requested must not be less than options.quota");
  }

  get quota() {
    return this.#quota;
  }

  get requested() {
    return this.#requested;
  }
}

[DOMException, QuotaExceededError].forEach(exposeAsInterface);

defineCloning(QuotaExceededError, {
  file: "internal/events/exception",
  describe: (error) => [error.message, { quota: error.quota ?? undefined, requested: error.requested ?? undefined }, error.stack],
  revive: ([message, options, stack]) => Object.assign(new QuotaExceededError(message, options), { stack }),
});

module.exports = { DOMException, QuotaExceededError };
