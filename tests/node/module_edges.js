// Loading when something has gone, or is used in the wrong kind of module.

const assert = require("node:assert/strict");
const { tracingChannel } = require("node:diagnostics_channel");
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { runCases } = require("./support/cases");
const { failed, run, succeeded, write } = require("./support/command");

write({ "gone.mjs": "", "needs.mjs": "require('fs')", "main.js": "", "first.js": "console.log(process.argv[1])" });

runCases({
  async "a module is imported again after its file is deleted"() {
    const url = pathToFileURL("gone.mjs");
    const namespace = await import(url);
    fs.rmSync(url);
    assert.equal(await import(url), namespace);
  },

  "code runs in a folder that is deleted"() {
    fs.mkdirSync("doomed");
    assert.equal(succeeded(run(["-c", 'rmdir "$PWD" && exec "$0" -p 1+1', process.execPath], { cwd: "doomed" }, "sh")), "2\n");
  },

  "mistakes are named"() {
    failed(run(["needs.mjs"]), 1, /require is not defined in ES module scope/);
    failed(run(["--input-type=module", "needs.mjs"]), 1, /ERR_INPUT_TYPE_NOT_ALLOWED/);
  },

  "a preloaded module sees the entry's whole path"() {
    assert.equal(succeeded(run(["-r", "./first.js", "main.js"])), `${process.cwd()}/main.js\n`);
  },

  "require is traced"() {
    const heard = [];
    const handlers = { end: ({ id, parentFilename, result }) => heard.push(id, parentFilename, result) };
    tracingChannel("module.require").subscribe(handlers);
    require("node:fs");
    tracingChannel("module.require").unsubscribe(handlers);
    assert.deepEqual(heard, ["node:fs", __filename, fs]);
  },
});
