// <https://nodejs.org/api/dgram.html>

const { Socket } = require("internal/dgram/socket");

const createSocket = (type, listener) => new Socket(type, listener);

module.exports = { createSocket, Socket };
