// Output to a reader that is slow or has gone, or to a full disk.

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { runCases, text } = require("./support/cases");
const { run, succeeded } = require("./support/command");

const start = (program, options) => spawn(process.execPath, ["-e", program], options);
const statusOf = async (child) => (await once(child, "close"))[0];
/** More than a pipe or a socket holds. */
const LARGE = 2_000_000;
/** Node drops what a pipe has not taken when the process exits. */
const deliversAtExit = Boolean(process.versions.glowplug);

runCases({
  async "a program outlives its reader"() {
    for (const opening of ["", "process.stdout;", 'console.log("x".repeat(3000));']) {
      const child = start(`process.on("exit", () => console.error("exit"));
        process.stdin.resume().on("end", () => { ${opening} console.log("lost"); console.error("done"); });`);
      child.stdout.on("close", () => child.stdin.end()).destroy();
      assert.deepEqual(await Promise.all([text(child.stderr), statusOf(child)]), ["done\nexit\n", 0]);
    }
  },

  async "a write that fails is an error of the stream"() {
    const child = start('process.on("exit", () => console.error("exit")); process.stdin.resume().on("end", () => process.stdout.write("lost"))');
    child.stdout.on("close", () => child.stdin.end()).destroy();
    const [errors, status] = await Promise.all([text(child.stderr), statusOf(child)]);
    assert.deepEqual([errors.includes("EPIPE"), errors.includes("exit\n"), status], [true, true, 1]);
  },

  async "a program outlives a full disk"() {
    if (!fs.existsSync("/dev/full")) return;
    const stdio = ["ignore", fs.openSync("/dev/full", "w"), "pipe"];
    const { status, stderr } = run(["-e", 'process.on("exit", () => console.error("exit")); console.log(1); console.log(2)'], { stdio });
    const notice = process.versions.glowplug ? "glowplug: cannot write the output: no space left on device\n" : "";
    assert.deepEqual([status, stderr], [0, `${notice}exit\n`]);
  },

  async "a reader may send all of its input before it reads"() {
    for (const echo of ["process.stdout.write(chunk)", "console.log(chunk.slice(1))"]) {
      const child = start(`process.stdin.setEncoding("latin1").on("data", (chunk) => ${echo})`);
      await new Promise((resolve) => child.stdin.end("x".repeat(LARGE), resolve));
      assert.equal((await text(child.stdout)).length, LARGE);
    }
  },

  async "a writer hears of a backlog, and of its end"() {
    const child = start(`const hasRoom = process.stdout.write("x".repeat(${LARGE}), () => console.error("written"));
      process.stdout.on("drain", () => console.error("drain"));
      console.error(hasRoom, process.stdout.writableNeedDrain);`);
    child.stdout.pause();
    assert.equal(`${(await once(child.stderr, "data"))[0]}`, "false true\n");
    const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr)]);
    assert.deepEqual([output.length, errors.split("\n").sort()], [LARGE, ["", "drain", "written"]]);
  },

  async "a backlog is sent at exit, in order, as it was when written"() {
    if (!deliversAtExit) return;
    for (const ending of ["process.exit()", 'throw new Error("the end")']) {
      // The reader starts only once the file says that the program has written everything.
      fs.rmSync("written", { force: true });
      const program = `const bytes = Buffer.alloc(${LARGE}, "a"); process.stdout.write(bytes); bytes.fill("?");
        console.error("b"); console.log("c"); require("fs").writeFileSync("written", ""); ${ending}`;
      const script = '"$0" -e "$1" 2>&1 | { until [ -e written ]; do sleep 0.05; done; cat; }';
      const output = succeeded(run(["-c", script, process.execPath, program], { maxBuffer: Infinity }, "sh"));
      assert.equal(output.search(/[^a]/), LARGE);
      assert.match(output.slice(LARGE), ending.startsWith("throw") ? /^b\nc\n.*Error: the end/s : /^b\nc\n$/);
    }
  },

  async "ending the output tells the reader"() {
    const child = start('process.stdout.end("question"); process.stdin.pipe(process.stderr)');
    assert.equal(await text(child.stdout), "question");
    child.stdin.end("answer");
    assert.equal(await text(child.stderr), "answer");
  },
});
