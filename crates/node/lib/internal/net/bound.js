// `net.BoundSocket`: an address that is reserved at once, for a server or a client to take over later.

const native = binding("net");
const { describe, errnoOf } = require("internal/errno");
const { briefSystemError, codedError, invalidValue, isFailure, validate } = require("internal/errors");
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
/** Gives its `path` and the `file` that its last owner must remove. Either may be `undefined`. */
let placeOf;

/** The working folder may have changed by the time that the file is removed. An abstract address has none. */
const fileAt = (path) => (path.startsWith("\0") ? undefined : require("path").resolve(path));
const removeFile = (file) => void (file !== undefined && require("fs").rmSync(file, { force: true }));

function bindPath(options) {
  const { path } = options;
  validate.string(path, "options.path");
  if (["host", "port", "ipv6Only", "reusePort"].some((name) => options[name] !== undefined)) {
    throw invalidValue("options", options, "must not have a path together with host, port, ipv6Only or reusePort");
  }
  if (path === "") throw invalidValue("options.path", path, "must not be empty");
  const fd = native.bind(path, undefined, false, false);
  // As in Node, a folder that is missing counts as one that may not be written to.
  if (isFailure(fd)) throw addressError(fd === errnoOf("ENOENT") ? errnoOf("EACCES") : fd, "bind", path);
  return fd;
}

function bindPort({ ipv6Only = false, reusePort = false, host = ipv6Only ? "::" : "0.0.0.0", port: given }) {
  if (isIP(validate.string(host, "options.host")) === 0) throw invalidValue("options.host", host, "must be a numeric IP address");
  const port = toPort(given ?? 0, "options.port");
  const fd = native.bind(host, port, validate.boolean(ipv6Only, "options.ipv6Only"), validate.boolean(reusePort, "options.reusePort"));
  if (isFailure(fd)) throw addressError(fd, "bind", host, port);
  return fd;
}

class BoundSocket {
  #fd;
  #place;

  static {
    placeOf = (bound) => bound.#place;
    takeDescriptor = (bound) => {
      const fd = bound.fd();
      bound.#fd = -1;
      resources.closed(bound);
      return fd;
    };
  }

  constructor(options = {}) {
    const { path } = validate.object(options, "options");
    this.#fd = path === undefined ? bindPort(options) : bindPath(options);
    this.#place = { path, file: path && fileAt(path) };
    resources.opened(this, "socket");
  }

  get isPipe() {
    return this.#place.path !== undefined;
  }

  fd() {
    if (this.#fd < 0) throw codedError(Error, "ERR_SOCKET_HANDLE_ADOPTED", "The bound socket has already been adopted by a server or socket");
    return this.#fd;
  }

  address() {
    return toAddress(native.localAddress(this.fd())) ?? this.#place.path;
  }

  close() {
    binding("handle").close(takeDescriptor(this));
    removeFile(this.#place.file);
  }

  [Symbol.dispose]() {
    if (this.#fd >= 0) this.close();
  }
}

module.exports = { BoundSocket, addressError, fileAt, placeOf, removeFile, takeDescriptor };
