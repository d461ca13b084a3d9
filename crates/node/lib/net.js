// <https://nodejs.org/api/net.html>

const { defineLazily } = require("internal/lazy");
const { BoundSocket } = require("internal/net/bound");
const { familySelection } = require("internal/net/dial");
const { isIP, normalize } = require("internal/net/options");
const { Server } = require("internal/net/server");
const { Socket } = require("internal/net/socket");

function connect(...args) {
  const [options, callback] = normalize(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.destroyed ? socket : socket.connect(options, callback);
}

module.exports = {
  ...familySelection,
  BoundSocket,
  Server,
  Socket,
  Stream: Socket,
  connect,
  createConnection: connect,
  createServer: (options, listener) => new Server(options, listener),
  isIP,
  isIPv4: (text) => isIP(text) === 4,
  isIPv6: (text) => isIP(text) === 6,
};
for (const name of ["BlockList", "SocketAddress"]) defineLazily(module.exports, name, () => require("internal/net/addresses")[name]);
