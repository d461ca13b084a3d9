// The methods of a UDP socket that read and change its settings in the system.

const native = binding("datagrams");
const { describe, errnoOf } = require("internal/errno");
const { briefSystemError, codedError, isFailure, validate } = require("internal/errors");

const MAX_HOPS = 255;

function throwIfFailed(result, syscall) {
  if (isFailure(result)) throw briefSystemError(result, syscall);
  return result;
}

/** Before it is bound, a socket has no descriptor. */
const withDescriptor = (fd, call) => (fd < 0 ? errnoOf("EBADF") : call());

/** Sets the size of a buffer, or with no size gives it. */
function bufferSize(fd, kind, size = undefined) {
  const outcome = withDescriptor(fd, () => {
    if (size === undefined) return native.bufferSize(fd, kind === "send");
    return size > 2 ** 31 - 1 ? errnoOf("EINVAL") : native.setOption(fd, `${kind}BufferSize`, size);
  });
  if (!isFailure(outcome)) return outcome;
  const [[code, message], syscall] = [describe(outcome), `uv_${kind}_buffer_size`];
  const details = { name: "SystemError", info: { errno: outcome, code, message, syscall }, errno: outcome, syscall };
  throw codedError(Error, "ERR_SOCKET_BUFFER_SIZE", `Could not get or set buffer size: ${syscall} returned ${code} (${message})`, details);
}

function checkBufferSize(size) {
  if (typeof size !== "number" || size !== size >>> 0) throw codedError(TypeError, "ERR_SOCKET_BAD_BUFFER_SIZE", "Buffer size must be a positive integer");
  return size;
}

/** `descriptorOf` throws for a socket that is closed. With a second argument, it first binds one that is not bound. */
function settingMethods(descriptorOf) {
  function set(socket, syscall, option, value, least = 0) {
    const [fd, isInRange] = [descriptorOf(socket), value >= least && value <= MAX_HOPS];
    throwIfFailed(isInRange ? withDescriptor(fd, () => native.setOption(fd, option, Math.trunc(value))) : errnoOf("EINVAL"), syscall);
  }

  function setMembership(socket, syscall, group, networkInterface, source = undefined) {
    descriptorOf(socket);
    if (!group && source === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "multicastAddress" argument must be specified');
    const fd = descriptorOf(socket, true);
    const interfaceText = networkInterface == null ? undefined : `${networkInterface}`;
    throwIfFailed(withDescriptor(fd, () => native.setMembership(fd, syscall.startsWith("add"), `${group}`, interfaceText, source)), syscall);
  }

  function setSourceMembership(socket, syscall, source, group, networkInterface) {
    descriptorOf(socket);
    validate.string(source, "sourceAddress");
    setMembership(socket, syscall, validate.string(group, "groupAddress"), networkInterface, source);
  }

  return {
    setBroadcast(flag) {
      set(this, "setBroadcast", "broadcast", flag ? 1 : 0);
    },
    setTTL(ttl) {
      set(this, "setTTL", "ttl", validate.number(ttl, "ttl"), 1);
      return ttl;
    },
    setMulticastTTL(ttl) {
      set(this, "setMulticastTTL", "multicastTtl", validate.number(ttl, "ttl"));
      return ttl;
    },
    setMulticastLoopback(flag) {
      set(this, "setMulticastLoopback", "multicastLoopback", flag ? 1 : 0);
      return flag;
    },
    setMulticastInterface(interfaceAddress) {
      const fd = descriptorOf(this);
      validate.string(interfaceAddress, "interfaceAddress");
      throwIfFailed(withDescriptor(fd, () => native.setMulticastInterface(fd, interfaceAddress)), "setMulticastInterface");
    },
    addMembership(group, networkInterface) {
      setMembership(this, "addMembership", group, networkInterface);
    },
    dropMembership(group, networkInterface) {
      setMembership(this, "dropMembership", group, networkInterface);
    },
    addSourceSpecificMembership(source, group, networkInterface) {
      setSourceMembership(this, "addSourceSpecificMembership", source, group, networkInterface);
    },
    dropSourceSpecificMembership(source, group, networkInterface) {
      setSourceMembership(this, "dropSourceSpecificMembership", source, group, networkInterface);
    },
    setRecvBufferSize(size) {
      bufferSize(descriptorOf(this), "recv", checkBufferSize(size));
    },
    setSendBufferSize(size) {
      bufferSize(descriptorOf(this), "send", checkBufferSize(size));
    },
    getRecvBufferSize() {
      return bufferSize(descriptorOf(this), "recv");
    },
    getSendBufferSize() {
      return bufferSize(descriptorOf(this), "send");
    },
  };
}

module.exports = { bufferSize, settingMethods, throwIfFailed };
