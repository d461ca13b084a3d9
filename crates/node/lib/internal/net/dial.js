// From the options of `connect` to a connected handle: looking a name up, and trying its addresses in turn.

const native = binding("net");
const { errnoOf } = require("internal/errno");
const { briefSystemError, codedError, invalidType, isFailure, validate } = require("internal/errors");
const { Handle } = require("internal/handle");
const loop = require("internal/loop");
const { isIP, toAddress, toPort } = require("internal/net/options");
const runtimeOptions = require("internal/options");
const { Timeout } = require("internal/schedule");
const { nextTick } = require("internal/ticks");

/** In milliseconds: how long one address may take before the next is tried. */
const USUAL_ATTEMPT_TIMEOUT = 500;
const LEAST_ATTEMPT_TIMEOUT = 10;

const defaults = { selectsFamily: undefined, attemptTimeout: undefined };
const toAttemptTimeout = (value, name) => Math.max(LEAST_ATTEMPT_TIMEOUT, validate.integer(value, name, 1, 2 ** 31 - 1));

const familySelection = {
  getDefaultAutoSelectFamily: () => defaults.selectsFamily ?? !runtimeOptions.has("no-network-family-autoselection"),
  setDefaultAutoSelectFamily(value) {
    defaults.selectsFamily = validate.boolean(value, "value");
  },
  getDefaultAutoSelectFamilyAttemptTimeout: () =>
    defaults.attemptTimeout ?? Number(runtimeOptions.valueOf("network-family-autoselection-attempt-timeout") ?? USUAL_ATTEMPT_TIMEOUT),
  setDefaultAutoSelectFamilyAttemptTimeout(value) {
    defaults.attemptTimeout = toAttemptTimeout(value, "value");
  },
};

const invalidAddress = (address) => codedError(TypeError, "ERR_INVALID_IP_ADDRESS", `Invalid IP address: ${address}`);

/** Checks the options, and gives them with their defaults. A path has no port. */
function toDestination(options) {
  const { path, port, localAddress, localPort, lookup, family, hints, autoSelectFamily, autoSelectFamilyAttemptTimeout: timeout } = options;
  if (port === undefined && path == null) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified');
  if (path) return { path: validate.string(path, "options.path") };
  const host = validate.string(options.host || "localhost", "options.host");
  if (localAddress && isIP(localAddress) === 0) throw invalidAddress(localAddress);
  if (localPort) toPort(validate.number(localPort, "options.localPort"), "options.localPort");
  if (port !== undefined && typeof port !== "number" && typeof port !== "string") throw invalidType("options.port", "one of type number or string", port);
  const selectsFamily = validate.boolean(autoSelectFamily ?? familySelection.getDefaultAutoSelectFamily(), "options.autoSelectFamily");
  return {
    host, localAddress, localPort, family, hints,
    port: toPort(port ?? 0, "Port"),
    lookup: lookup == null || isIP(host) !== 0 ? undefined : validate.function(lookup, "options.lookup"),
    triesAll: selectsFamily && family !== 4 && family !== 6 && !localAddress,
    attemptTimeout: toAttemptTimeout(timeout ?? familySelection.getDefaultAutoSelectFamilyAttemptTimeout(), "options.autoSelectFamilyAttemptTimeout"),
  };
}

/** Each address once, with the two families taking turns, so that one that is broken costs only one timeout. */
function interleave(addresses) {
  const unique = [...new Set(addresses)];
  const [first, second] = [true, false].map((isFirstFamily) => unique.filter((address) => (isIP(address) === isIP(unique[0])) === isFirstFamily));
  return unique.flatMap((_, index) => [first[index], second[index]]).filter(Boolean);
}

class Dialer {
  #socket;
  #destination;
  #blockList;
  #onConnected;
  #errors = [];
  #timer;
  #isCancelled = false;
  /** That of the attempt under way, or one that was bound beforehand. */
  handle;

  /** The socket gets the events, and is destroyed if no address answers. */
  constructor(socket, destination, { blockList, handle }, onConnected) {
    [this.#socket, this.#destination, this.#blockList, this.handle, this.#onConnected] = [socket, destination, blockList, handle, onConnected];
  }

  start() {
    const { path, host, family, hints, triesAll, lookup = require("dns").lookup } = this.#destination;
    if (path !== undefined) return this.#attempt([path]);
    if (isIP(host) !== 0) return this.handle ? this.#attempt([host]) : nextTick(() => this.#attempt([host]));
    return lookup(host, { family, hints: hints ?? 0, ...(triesAll && { all: true }) }, (error, found, foundFamily) => {
      this.#onLookedUp(error, Array.isArray(found) && triesAll ? found : [{ address: found, family: foundFamily }]);
    });
  }

  cancel() {
    this.#isCancelled = true;
    this.#endAttempt();
  }

  #endAttempt() {
    this.#timer?.close();
    this.handle?.close();
    this.handle = undefined;
  }

  /** A lookup may call back at once, before the program could listen for errors. */
  #giveUp(error) {
    nextTick(() => this.#isCancelled || this.#socket.destroy(error));
  }

  #onLookedUp(error, entries) {
    const { host, port } = this.#destination;
    for (const { address, family } of entries) if (!this.#isCancelled) this.#socket.emit("lookup", error, address, family, host);
    if (error) return this.#giveUp(error);
    const isAddress = ({ address }) => typeof address === "string" && isIP(address) !== 0;
    const usable = entries.filter((entry) => isAddress(entry) && (entry.family === 4 || entry.family === 6));
    if (usable.length > 0) return this.#attempt(interleave(usable.map((entry) => entry.address)));
    const [first = {}] = entries;
    if (!isAddress(first)) return this.#giveUp(invalidAddress(first.address));
    return this.#giveUp(codedError(RangeError, "ERR_INVALID_ADDRESS_FAMILY", `Invalid address family: ${first.family} ${host}:${port}`, { host, port }));
  }

  #systemError(errno, syscall, address, port) {
    return briefSystemError(errno, syscall, port ? `${address}:${port}` : address, port ? { address, port } : { address });
  }

  /** Starts to connect, or gives the error that prevents it. */
  #open(address) {
    const { port, localPort = 0, localAddress = localPort ? (isIP(address) === 4 ? "0.0.0.0" : "::") : undefined } = this.#destination;
    if (port !== undefined && this.#blockList?.check(address, `ipv${isIP(address)}`)) {
      return codedError(Error, "ERR_IP_BLOCKED", `IP(${address}) is blocked by net.BlockList`);
    }
    if (localAddress && !this.handle) {
      const bound = native.bind(localAddress, localPort || 0, false, false);
      if (isFailure(bound)) return this.#systemError(bound, "bind", localAddress, localPort);
      this.handle = Handle.ofSocket(bound);
    }
    const fd = native.connect(address, port, this.handle?.fd);
    if (!isFailure(fd)) return void (this.handle ??= Handle.ofSocket(fd));
    const error = this.#systemError(fd, "connect", address, port);
    const local = this.handle && toAddress(native.localAddress(this.handle.fd));
    if (local) error.message += ` - Local (${local.address}:${local.port})`;
    return error;
  }

  #attempt(addresses) {
    const [socket, { port, attemptTimeout }, address] = [this.#socket, this.#destination, addresses[this.#errors.length]];
    const announce = (event, ...rest) => port !== undefined && socket.emit(event, address, port, isIP(address), ...rest);
    if (!this.#isCancelled) announce("connectionAttempt");
    if (this.#isCancelled) return;
    if (addresses.length > 1) (socket.autoSelectFamilyAttemptedAddresses ??= []).push(`${address}:${port}`);

    const fail = (error, event = "connectionAttemptFailed") => {
      if (this.#isCancelled) return;
      const errors = this.#errors;
      this.#endAttempt();
      errors.push(error);
      announce(event, error);
      if (errors.length < addresses.length) this.#attempt(addresses);
      else socket.destroy(errors.length === 1 ? error : Object.assign(new AggregateError(errors), { code: errors[0].code }));
    };
    const error = this.#open(address);
    if (error) return loop.defer(fail, error);
    if (this.#errors.length < addresses.length - 1) {
      const timeOut = () => fail(this.#systemError(errnoOf("ETIMEDOUT"), "connect", address, port), "connectionAttemptTimeout");
      // A process that was busy must first see whether the attempt has succeeded meanwhile.
      const { handle } = this;
      this.#timer = new Timeout(() => loop.defer(() => this.handle === handle && timeOut()), attemptTimeout, [], false).unref();
    }
    this.handle.owner = this.#socket;
    this.handle.awaitConnection((failure = native.takeError(this.handle.fd)) => {
      if (isFailure(failure)) return fail(this.#systemError(failure, "connect", address, port));
      const { handle } = this;
      this.#timer?.close();
      this.handle = undefined;
      return this.#onConnected(handle);
    });
  }
}

module.exports = { Dialer, familySelection, toDestination };
