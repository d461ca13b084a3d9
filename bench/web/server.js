// Answers every request with a little JSON, over HTTP and over HTTPS: `server.js FILE`. It writes its authority's certificate
// to the file, prints its two ports, and ends when its standard input does.
const { once } = require("node:events");
const fs = require("node:fs");
const { certify } = require("../../tests/node/support/certificates");

const BODY = JSON.stringify({ id: 1, name: "Ada", tags: ["a", "b"] });
const root = certify("Root", { isAuthority: true });
const { key, cert } = certify("server", { issuer: root, hosts: ["127.0.0.1"] });
fs.writeFileSync(process.argv[2], root.cert);

const answer = (_request, response) => response.writeHead(200, { "content-type": "application/json", "content-length": BODY.length }).end(BODY);
const servers = [require("node:http").createServer(answer), require("node:https").createServer({ key, cert }, answer)];

Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening"))).then(() => console.log(servers.map((server) => server.address().port).join(" ")));
process.stdin.resume().on("end", () => process.exit());
