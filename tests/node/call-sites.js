// `util.getCallSites` follows source maps.

const assert = require("node:assert/strict");
const { run, succeeded, write } = require("./support/command.js");

// All of the first line comes from line 5, column 3 of the original.
const map = { version: 3, sources: ["original.ts"], names: [], mappings: "AAIE" };
write({
  "mapped.js": `const [site] = require("util").getCallSites(1, JSON.parse(process.argv[2]));
    console.log(require("path").basename(site.scriptName), site.lineNumber);
//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`,
});
assert.equal(succeeded(run(["--enable-source-maps", "mapped.js", "{}"])), "original.ts 5\n");
assert.equal(succeeded(run(["--enable-source-maps", "mapped.js", '{ "sourceMap": false }'])), "mapped.js 1\n");
assert.equal(succeeded(run(["mapped.js", "{}"])), "mapped.js 1\n");
