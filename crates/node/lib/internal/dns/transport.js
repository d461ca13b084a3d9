// Sending one query to one name server.
//
// Each function calls `onResponse` with the decoded response, or with nothing if the server cannot be reached. It never does so
// before it has returned. It gives a function that stops the exchange, which must be called in either case.

const { decodeResponse } = binding("dns");
const { Buffer } = require("internal/buffer/buffer");
const { Socket } = require("internal/dgram/socket");
const { nextTick } = require("internal/ticks");

/** Over TCP, a message follows its length in this many bytes. */
const LENGTH_SIZE = 2;

/**
 * Each query has a socket of its own, so that a forger must guess the port as well as the id. The socket is connected, so the system
 * drops what others send to it.
 */
function askOverUdp(query, { address, port, family }, localAddress, onResponse) {
  const socket = new Socket(`udp${family}`).on("error", () => onResponse());
  socket.on("message", (bytes) => {
    const response = decodeResponse(query, bytes);
    if (response !== undefined) onResponse(response);
  });
  try {
    socket.bindSync({ address: localAddress });
    socket.connectSync(port, address);
    socket.send(query, (error) => error && onResponse());
  } catch {
    nextTick(onResponse);
  }
  return () => socket.close();
}

function askOverTcp(query, { address, port }, localAddress, onResponse) {
  const socket = require("net").connect({ host: address, port, localAddress });
  const length = Buffer.alloc(LENGTH_SIZE);
  length.writeUInt16BE(query.length);
  socket.write(Buffer.concat([length, query]));
  let received = Buffer.alloc(0);
  socket.on("error", () => onResponse()).on("end", () => onResponse()).on("data", (chunk) => {
    received = Buffer.concat([received, chunk]);
    const end = received.length < LENGTH_SIZE ? Infinity : LENGTH_SIZE + received.readUInt16BE();
    if (received.length >= end) onResponse(decodeResponse(query, received.subarray(LENGTH_SIZE, end)));
  });
  return () => socket.destroy();
}

module.exports = { askOverTcp, askOverUdp };
