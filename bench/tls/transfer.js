// Sends 1 GB through TLS in writes of 64 KiB, with both ends in this process. It prints the milliseconds.

const tls = require("node:tls");

const { key, cert, ca } = require(`${process.argv[2]}/identity.json`);
const piece = Buffer.alloc(64 * 1024, 1);
const PIECES = Math.ceil(1e9 / piece.length);

const server = tls.createServer({ key, cert }, (socket) => {
  let left = PIECES;
  function send() {
    while (left-- > 0) if (!socket.write(piece)) return;
    socket.end();
  }
  socket.on("drain", send);
  send();
});

server.listen(0, "127.0.0.1", () => {
  const started = performance.now();
  let received = 0;
  tls.connect({ host: "127.0.0.1", port: server.address().port, ca }).on("data", (chunk) => (received += chunk.length)).on("end", () => {
    if (received !== PIECES * piece.length) throw new Error(`${received} bytes arrived`);
    console.log(performance.now() - started);
    server.close();
  });
});
