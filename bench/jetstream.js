// Stands in for the engine's shell that JetStream 3 expects. The working folder is a checkout of the suite.
//
//   jetstream.js        Prints the names of the suite's usual programs that are JavaScript alone
//   jetstream.js NAME   Runs one, and prints its score
const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");
const { inflateSync } = require("node:zlib");

const { argv: [, , name], exit } = process;
const { log, error } = console;
const readFile = (/** @type {string} */ path) => readFileSync(path, "utf8");

/** What the driver and the programs both see. */
const shell = {
  JetStreamParamsSource: new Map(name === undefined ? [] : [["test", name]]),
  load: (path) => runInThisContext(readFile(path)),
  loadString: (source) => runInThisContext(source),
  print() {},
  printErr: error,
  read: (path) => Uint8Array.from(readFileSync(path)).buffer,
  readFile,
};

/** What only the driver sees. A process runs one program, which can therefore have the main realm. */
const forDriver = {
  console: { ...console, log() {} },
  load() {},
  runString: () => globalThis,
  TextDecoder,
  zlib: { initialize() {}, decompress: (bytes) => Uint8Array.from(inflateSync(bytes)) },
};

function loadDriver() {
  const source = ["utils/shell-config.js", "utils/params.js", "JetStreamDriver.js"].map(readFile).join("\n");
  // It declares its few globals as properties of `this`.
  const scope = {};
  Function(...Object.keys(forDriver), `with (this) {\n${source}\n}`).apply(scope, Object.values(forDriver));
  return scope.JetStream;
}

async function main() {
  Object.assign(globalThis, shell);
  // Programs that find a runtime use its modules, and then do other work.
  for (const sign of ["process", "navigator", "Bun"]) Reflect.deleteProperty(globalThis, sign);
  const driver = loadDriver();
  if (name === undefined) {
    for (const program of driver.benchmarks) if (program.hasAnyTag("js") && !program.hasAnyTag("wasm")) log(program.name);
    return;
  }
  await driver.initialize();
  await driver.start();
  log(String(driver.benchmarks[0].score));
}

main().then(() => exit(0), (reason) => {
  error(reason);
  exit(1);
});
