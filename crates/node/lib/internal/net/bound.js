// `net.BoundSocket`: an address that is reserved at once, for a server or a client to take over later.

const native = binding("net");
const { describe } = require("internal/errno");
const { briefSystemError, codedError, invalidValue, isFailure, unsupported, validate } = require("internal/errors");
const { isIP, toAddress, toPort } = require("internal/net/options");
const resources = require("internal/snapshot/resources");

/** As in "listen EADDRINUSE: address already in use :::80". A path has no port. */
function addressError(errno, syscall, address, port) {
  const error = briefSystemError(errno, syscall, "", address === undefined ? {} : { address, port: port ?? -1 });
  error.message += `: ${describe(errno)[1]}${address === undefined ? "" : ` ${address}`}${port ? `:${port}` : ""}`;
  return error;
}

/** Gives the descriptor of a `BoundSocket`, which can then no longer be used. */
let takeDescriptor;

class BoundSocket {
  #fd;

  static {
    takeDescriptor = (bound) => {
      const fd = bound.fd();
      bound.#fd = -1;
      resources.closed(bound);
      return fd;
    };
  }

  constructor(options = {}) {
    const { ipv6Only = false, reusePort = false, host = ipv6Only ? "::" : "0.0.0.0", path } = validate.object(options, "options");
    if (path !== undefined) throw unsupported("a net.BoundSocket with a path");
    if (isIP(validate.string(host, "options.host")) === 0) throw invalidValue("options.host", host, "must be a numeric IP address");
    const port = toPort(options.port ?? 0, "options.port");
    this.#fd = native.bind(host, port, validate.boolean(ipv6Only, "options.ipv6Only"), validate.boolean(reusePort, "options.reusePort"));
    if (isFailure(this.#fd)) throw addressError(this.#fd, "bind", host, port);
    resources.opened(this, "socket");
  }

  get isPipe() {
    return false;
  }

  fd() {
    if (this.#fd < 0) throw codedError(Error, "ERR_SOCKET_HANDLE_ADOPTED", "The bound socket has already been adopted by a server or socket");
    return this.#fd;
  }

  address() {
    return toAddress(native.localAddress(this.fd()));
  }

  close() {
    binding("handle").close(takeDescriptor(this));
  }

  [Symbol.dispose]() {
    if (this.#fd >= 0) this.close();
  }
}

module.exports = { BoundSocket, addressError, takeDescriptor };
