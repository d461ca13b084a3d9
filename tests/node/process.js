// The members of `process`.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const os = require("node:os");
const { failed, run, succeeded } = require("./support/command.js");

const output = (code, ...flags) => succeeded(run([...flags, "-e", code])).trim();

assert.ok(process.getgroups().includes(process.getegid()));
process.seteuid(process.geteuid());
assert.throws(() => process.setuid("no such user"), { code: "ERR_UNKNOWN_CREDENTIAL" });
assert.throws(() => process.setgroups([1, {}]), { code: "ERR_INVALID_ARG_TYPE" });
assert.throws(() => process.setgid(-1), { code: "ERR_OUT_OF_RANGE" });

const [used, usedByThread] = [process.cpuUsage(), process.threadCpuUsage()];
assert.ok(usedByThread.user + usedByThread.system > 0 && process.cpuUsage(used).user >= 0);
assert.throws(() => process.cpuUsage({ user: -1, system: 0 }), { name: "RangeError", code: "ERR_INVALID_ARG_VALUE" });
assert.ok(process.resourceUsage().minorPageFault > 0 && Object.keys(process.resourceUsage()).length === 16);
assert.ok(process.availableMemory() > 0 && process.availableMemory() <= os.totalmem());

process.title = "renamed";
if (process.platform === "linux") assert.equal(fs.readFileSync("/proc/self/comm", "utf8"), "renamed\n");
process.debugPort = 9000;
assert.equal(process.debugPort, 9000);
assert.throws(() => (process.debugPort = 80), RangeError);

process.env[""] = "lost";
assert.deepEqual([process.env[""], structuredClone(process.env).PATH], [undefined, process.env.PATH]);

const timer = setTimeout(assert.fail, 1e6);
process.unref(timer);
process.ref({ [Symbol.for("nodejs.ref")]: () => clearTimeout(timer), ref: assert.fail });
assert.equal(timer.hasRef(), false);

assert.equal(output("process.on('exit', console.log); process.execve('/bin/sh', ['name', '-c', 'echo $0 $A $(($$ == $PID))'], { A: 'a', PID: `${process.pid}` })"), "name a 1");
assert.throws(() => process.execve("/no/such/program"), { code: "ENOENT", syscall: "execve" });
assert.throws(() => process.execve("/bin/sh", ["a\0b"]), { code: "ERR_INVALID_ARG_VALUE" });

assert.equal(output(`
  const tell = ({ name }, event) => console.log(name, event);
  globalThis.kept = [{ name: "a" }, { name: "b" }, { name: "c" }];
  process.finalization.register(kept[0], tell);
  process.finalization.registerBeforeExit(kept[1], tell);
  process.finalization.register(kept[2], tell);
  process.finalization.unregister(kept[2]);`), "b beforeExit\na exit");

assert.equal(output(`
  process.addUncaughtExceptionCaptureCallback((error) => (console.log("older"), error === 1));
  process.addUncaughtExceptionCaptureCallback(() => console.log("newer"));
  process.on("uncaughtException", (error) => console.log("listener", error));
  setImmediate(() => { throw 2 });
  throw 1;`), "newer\nolder\nnewer\nolder\nlistener 2");
assert.equal(run(["-e", "process.reallyExit = () => {}; process.exitCode = 5"]).status, 5);

const report = process.report.getReport(new RangeError("why"));
assert.deepEqual([report.header.processId, report.javascriptStack.message, report.environmentVariables.PATH], [process.pid, "RangeError: why", process.env.PATH]);
if (process.platform === "linux") {
  // Packages tell glibc from musl by these.
  assert.equal(report.header.glibcVersionRuntime !== undefined, report.sharedObjects.some((file) => file.endsWith("/libc.so.6")));
  assert.ok(report.userLimits.open_files.soft > 0);
}
assert.throws(() => (process.report.compact = "yes"), { code: "ERR_INVALID_ARG_TYPE" });

failed(run(["--report-uncaught-exception", "--report-filename=crash.json", "--report-exclude-env", "-e", "throw Error('crash')"]), 1, /crash.json/);
const written = JSON.parse(fs.readFileSync("crash.json"));
assert.deepEqual([written.header.trigger, JSON.stringify(written.javascriptStack).includes("crash"), written.environmentVariables], ["Exception", true, undefined]);

const SIGNAL_ITSELF = "process.kill(process.pid, 'SIGUSR2'); const timer = setInterval(() => fs.readdirSync('reports').length > 0 && clearInterval(timer), 5)";
fs.mkdirSync("reports");
output(SIGNAL_ITSELF, "--report-on-signal", "--report-dir=reports");
assert.match(fs.readdirSync("reports").join(), /^report\.\d{8}\.\d{6}\.\d+\.0\.001\.json$/);
