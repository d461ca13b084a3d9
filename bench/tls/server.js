// Writes a key and its certificate into a folder, and serves HTTPS on loopback until its input ends. It prints its port.

const { writeFileSync } = require("node:fs");
const { certify } = require("../../tests/node/support/certificates");

const folder = process.argv[2];
const root = certify("Root", { isAuthority: true });
const { key, cert } = certify("server", { issuer: root, hosts: ["127.0.0.1"] });
writeFileSync(`${folder}/identity.json`, JSON.stringify({ key, cert, ca: root.cert }));

const server = require("node:https").createServer({ key, cert }, (request, response) => response.end("hello"));
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", process.exit).resume();
