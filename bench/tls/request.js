// One request to server.js. The whole process is timed.

const [folder, port] = process.argv.slice(2);
const { ca } = require(`${folder}/identity.json`);

require("node:https").get({ host: "127.0.0.1", port, ca, agent: false }, (response) => response.on("data", (body) => console.log(`${body}`)));
