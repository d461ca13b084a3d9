// <https://nodejs.org/api/net.html>

const { ipVersion } = binding("net");
const { normalize } = require("internal/net/options");
const Server = require("internal/net/server");
const Socket = require("internal/net/socket");

function connect(...args) {
  const [options, callback] = normalize(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.destroyed ? socket : socket.connect(options, callback);
}

const isIP = (text) => ipVersion(String(text));

module.exports = {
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
