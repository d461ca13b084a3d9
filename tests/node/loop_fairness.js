// The event loop goes on turning under a flood of input, and with no descriptors left.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const net = require("node:net");
const { listen, runCases } = require("./support/cases");
const { run, succeeded } = require("./support/command");

runCases({
  async "a socket that always has data gets a bounded share of each turn"() {
    const block = Buffer.alloc(4 << 20);
    const address = await listen(net.createServer((peer) => peer.end(block)));
    // A small buffer makes what the system holds last for many reads, however slow the sender is.
    const socket = net.connect({ ...address, onread: { buffer: Buffer.alloc(1024), callback: count } });
    let [reads, most, total] = [0, 0, 0];
    function count(length) {
      most = Math.max(most, ++reads);
      total += length;
    }
    (function eachTurn() {
      reads = 0;
      if (!socket.destroyed) setImmediate(eachTurn);
    })();
    await once(socket, "close");
    assert.equal(total, block.length);
    assert.ok(most <= 100, `${most} reads in one turn`);
  },

  async "timers and the error of a spawn need no descriptor"() {
    const program = `
      const [fs, { spawn }, open] = [require("fs"), require("child_process"), []];
      try { for (;;) open.push(fs.openSync("/dev/null")); } catch (error) { fs.writeSync(1, error.code); }
      setTimeout(() => spawn("true").on("error", (error) => fs.writeSync(1, " " + error.code)), 5);`;
    assert.equal(succeeded(run(["-c", 'ulimit -n 64 && exec "$0" -e "$1"', process.execPath, program], {}, "sh")), "EMFILE EMFILE");
  },
});
