"use strict";

/** Serves on loopback, prints the port, and ends the process when its standard input ends. */
exports.listen = (/** @type {import("node:http").RequestListener} */ answer) => {
  const server = require("node:http").createServer(answer);
  server.listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
  process.stdin.resume().on("end", () => process.exit());
};
