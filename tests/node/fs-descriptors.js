// A call on an open file needs no second descriptor. Closing one would also release the process's locks on that file.

const assert = require("node:assert/strict");
const { run, succeeded } = require("./support/command");

const program = `
  const [fs, open] = [require("fs"), []];
  const fd = fs.openSync("file", "w");
  const sizeOnDisk = () => (fs.writeSync(fd, "ab"), fs.fdatasyncSync(fd), fs.fstatSync(fd).size);
  const before = sizeOnDisk();
  try { for (;;) open.push(fs.openSync("/dev/null")); } catch {}
  const after = sizeOnDisk();
  open.forEach((other) => fs.closeSync(other));
  console.log(before, after);`;
assert.equal(succeeded(run(["-c", 'ulimit -n 64 && exec "$0" -e "$1"', process.execPath, program], {}, "sh")), "2 4\n");
