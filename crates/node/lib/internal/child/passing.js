// What can travel to another process beside a message, as a descriptor.

const { close } = binding("handle");
const { codedError } = require("internal/errors");

/** A descriptor with no object around it, for the runtime's own messages. */
class BareDescriptor {
  /** `staysOpen` promises that it is not closed before it has been sent. The channel then needs no copy, for which there may be no number. */
  constructor(fd, staysOpen = false) {
    this.fd = fd;
    this.staysOpen = staysOpen;
  }
}

/** Gives its descriptor, which is `undefined` if it has none at present, and the fields that tell the other process what it is. */
function describePassed(passed) {
  if (passed instanceof BareDescriptor) return [passed.fd, { type: "descriptor" }];
  const { Server, descriptorOf } = require("internal/net/server");
  if (passed instanceof Server) return [descriptorOf(passed), { type: "net.Server" }];
  if (passed instanceof require("internal/net/socket").Socket) return [descriptorOf(passed), { type: "net.Socket" }];
  const { Socket, boundDescriptorOf } = require("internal/dgram/socket");
  if (passed instanceof Socket) return [boundDescriptorOf(passed), { type: "dgram.Socket", dgramType: passed.type }];
  throw codedError(TypeError, "ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
}

/** Makes the object for a descriptor that has arrived. */
function revivePassed(fd, { type, dgramType }) {
  binding("child").closeOnExec(fd);
  if (type === "descriptor") return new BareDescriptor(fd);
  if (type === "dgram.Socket") return require("dgram").createSocket(dgramType).bind({ fd, exclusive: true });
  if (type === "net.Server") return new (require("net").Server)().listen({ fd, exclusive: true });
  if (type === "net.Socket") return new (require("net").Socket)({ fd });
  return void close(fd);
}

module.exports = { BareDescriptor, describePassed, revivePassed };
