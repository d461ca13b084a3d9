// For programs that are a table of independent asynchronous cases, with servers on the loopback address.

const { once } = require("node:events");

const host = "127.0.0.1";
const servers = [];

/** Gives the options that reach the server, which is closed when its case is over. */
async function listen(server) {
  servers.push(server);
  await once(server.listen(0, host), "listening");
  return { host, port: server.address().port };
}

const text = async (stream) => (await stream.toArray()).map(String).join("");
const turn = () => new Promise(setImmediate);

async function runCases(cases) {
  let current;
  // A case that stalls lets the loop run dry, which must not pass.
  process.on("exit", () => {
    if (current === undefined) return;
    console.error(`This case did not finish: ${current}`);
    process.exitCode = 1;
  });
  for (const [name, run] of Object.entries(cases)) {
    current = name;
    await run();
    for (const server of servers.splice(0)) {
      server.close();
      server.closeAllConnections?.();
    }
  }
  current = undefined;
}

module.exports = { host, listen, runCases, text, turn };
