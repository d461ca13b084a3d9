// What a process changes as it starts: its limits, its signals, and what its children inherit.

const assert = require("node:assert/strict");
const { run, succeeded } = require("./support/command.js");

const inShell = (setUp, code) => succeeded(run(["-c", `${setUp}; exec "$0" -p "$1"`, process.execPath, code], {}, "sh")).trim();

assert.equal(inShell("ulimit -S -n 32", "Array.from({ length: 100 }, () => fs.openSync('/dev/null')).length"), "100");

const WRITE_TOO_MUCH = "try { fs.writeFileSync('big', Buffer.alloc(1e5)) } catch (error) { error.code }";
assert.equal(inShell("ulimit -f 1", WRITE_TOO_MUCH), "EFBIG");
if (process.versions.glowplug) assert.equal(inShell("ulimit -f 1", `process.on('SIGXFSZ', Object).off('SIGXFSZ', Object); ${WRITE_TOO_MUCH}`), "EFBIG");

// The process itself can use a descriptor that it has inherited, and a child gets it only on request.
const childHas = (stdio) => inShell("exec 7>extra", `fs.writeSync(7, 'x'), child_process.spawnSync('sh', ['-c', ': >&7'], { stdio: ${stdio} }).status === 0`);
assert.deepEqual([childHas("'ignore'"), childHas("[0, 1, 2, 0, 0, 0, 0, 7]")], ["false", "true"]);
