const assert = require("node:assert/strict");
const constants = require("node:constants");
const os = require("node:os");

process.env.TMPDIR = "/scratch/";
process.env.HOME = "/somewhere";
assert.deepEqual([os.tmpdir(), `${os.homedir}`, os.platform(), os.userInfo().uid], ["/scratch", "/somewhere", process.platform, process.geteuid()]);
assert.ok(os.cpus().length >= os.availableParallelism() && os.cpus()[0].times.idle > 0);
assert.ok(os.totalmem() > os.freemem() && os.freemem() > 0 && os.uptime() > 0);
assert.equal(os.loadavg().filter(Number.isFinite).length, 3);
assert.ok(Object.values(os.networkInterfaces()).flat().some((entry) => entry.cidr === "127.0.0.1/8" && entry.internal));
os.setPriority(os.constants.priority.PRIORITY_LOW);
assert.equal(os.getPriority(), 19);
assert.deepEqual([os.constants.signals.SIGKILL, os.constants.errno.ENOENT, constants.O_RDWR, constants.S_IFDIR], [9, 2, 2, 0o40000]);
