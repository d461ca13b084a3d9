// DOMException.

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
    Error.captureStackTrace(this, new.target);
  }

  get name() {
    return #name in this ? this.#name : "Error";
  }

  get message() {
    return #message in this ? this.#message : "";
  }

  get code() {
    return LEGACY.findIndex(([name]) => name !== "" && `${name}Error` === this.name) + 1;
  }
}

LEGACY.forEach(([, constant], index) => {
  for (const holder of [DOMException, DOMException.prototype]) {
    Object.defineProperty(holder, `${constant}_ERR`, { value: index + 1, enumerable: true });
  }
});
Object.defineProperty(DOMException.prototype, Symbol.toStringTag, { value: "DOMException", configurable: true });

require("internal/clone/clone").defineCloning(DOMException, {
  file: "internal/events/exception",
  describe: (error) => [error.message, { name: error.name, ...(Object.hasOwn(error, "cause") && { cause: error.cause }) }, error.stack],
  revive: ([message, options, stack]) => Object.assign(new DOMException(message, options), { stack }),
});

module.exports = { DOMException };
