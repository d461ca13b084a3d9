// What most command-line tools do as they start.
const { EventEmitter } = require("node:events");
const fs = require("fs");
const path = require("path");
const { isatty } = require("tty");
const { format, inherits, promisify } = require("util");
const { version } = require("./package.json");

function Reporter() {
  EventEmitter.call(this);
}
inherits(Reporter, EventEmitter);

const reporter = new Reporter().once("done", (text) => process.stdout.write(format("%s %d\n", version, text.length)));
const file = path.resolve(process.cwd(), path.relative(process.cwd(), path.join(path.dirname(require.resolve("rehearsal")), "tool.js")));
process.on("exit", () => (process.exitCode = 0));
if (fs.existsSync(file) && fs.statSync(file).isFile() && fs.readdirSync(__dirname).includes(path.basename(file))) {
  const hasColors = isatty(process.stderr.fd) && !process.env.NO_COLOR && !process.argv.includes("--no-color");
  import("./module.mjs")
    .then(({ read }) => Promise.all([read(file), promisify(fs.readFile)(file), fs.readFileSync(file, "utf8")]))
    .then(([text]) => setTimeout(() => setImmediate(() => process.nextTick(() => reporter.emit("done", text, hasColors)))));
}
