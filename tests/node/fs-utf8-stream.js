const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const { promisify } = require("node:util");

const read = (file) => fs.readFileSync(file, "utf8");

async function gathering(sync) {
  const file = `logs-${sync}/out.log`;
  const stream = new fs.Utf8Stream({ dest: file, mkdir: true, minLength: 100, maxLength: 200, sync });
  await once(stream, "ready");
  const dropped = [];
  stream.on("drop", (text) => dropped.push(text.length));
  stream.write("é\n");
  stream.write("x".repeat(300));
  assert.deepEqual([read(file), dropped], ["", [300]]);
  await promisify(stream.flush).call(stream);
  assert.equal(read(file), "é\n");

  fs.renameSync(file, `${file}.1`);
  stream.reopen();
  await once(stream, "ready");
  stream.write("next\n");
  stream.end();
  await once(stream, "close");
  assert.deepEqual([read(`${file}.1`), read(file)], ["é\n", "next\n"]);
  assert.throws(() => stream.write("late"), { code: "ERR_INVALID_STATE" });
}

async function busyAndPartial() {
  const outcomes = ["busy", "partial"];
  function write(fd, bytes, callback) {
    const outcome = outcomes.shift();
    if (outcome === "busy") process.nextTick(callback, Object.assign(new Error("busy"), { code: "EAGAIN" }));
    else fs.write(fd, outcome === "partial" ? bytes.subarray(0, 2) : bytes, callback);
  }
  const stream = new fs.Utf8Stream({ fd: fs.openSync("bytes", "w"), contentMode: "buffer", fs: { write } });
  stream.write(Buffer.from("a€"));
  stream.write(Buffer.from("b"));
  stream.end();
  await once(stream, "finish");
  assert.equal(read("bytes"), "a€b");
}

Promise.all([gathering(true), gathering(false), busyAndPartial()]).then(() => console.log("ok"));
