// A walk over a large tree lets timers run, and a large read lands in the caller's buffer.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { runCases } = require("./support/cases.js");

const [FOLDERS, FILES] = [300, 10];
for (let folder = 0; folder < FOLDERS; folder++) {
  fs.mkdirSync(`tree/${folder}/a/b/c`, { recursive: true });
  for (let file = 0; file < FILES; file++) fs.writeFileSync(`tree/${folder}/${file}`, "");
}
const ENTRY_COUNT = FOLDERS * (FILES + 4);

/** A call that did all of its work at once would settle before the second turn. */
async function afterSeveralTurns(start) {
  let turns = 0;
  let turning = setImmediate(function count() {
    turns++;
    turning = setImmediate(count);
  });
  const result = await start();
  clearImmediate(turning);
  assert.ok(turns > 1, `the loop turned ${turns} times`);
  return result;
}

runCases({
  async readdir() {
    const names = await afterSeveralTurns(() => fs.promises.readdir("tree", { recursive: true }));
    assert.deepEqual(names.sort(), fs.readdirSync("tree", { recursive: true }).sort());
    assert.equal(names.length, ENTRY_COUNT);
  },

  async glob() {
    const names = await afterSeveralTurns(() => Array.fromAsync(fs.promises.glob("tree/**/c")));
    assert.equal(names.length, FOLDERS);
  },

  async "cp and rm"() {
    await afterSeveralTurns(() => fs.promises.cp("tree", "copy", { recursive: true }));
    assert.equal(fs.readdirSync("copy", { recursive: true }).length, ENTRY_COUNT);
    await fs.promises.rm("copy", { recursive: true });
    assert.equal(fs.existsSync("copy"), false);
  },

  async "a large read fills its part of the buffer alone"() {
    const contents = Buffer.alloc(3 << 20, "0123456");
    fs.writeFileSync("large", contents);
    const file = await fs.promises.open("large");
    for (const Memory of [ArrayBuffer, SharedArrayBuffer]) {
      const view = Buffer.from(new Memory(contents.length + 100), 10).fill("-");
      const { bytesRead } = await file.read(view, 5, contents.length, 3);
      assert.equal(bytesRead, contents.length - 3);
      assert.ok(view.subarray(5, 5 + bytesRead).equals(contents.subarray(3)));
      assert.match(`${view.subarray(0, 5)}${view.subarray(5 + bytesRead)}`, /^-+$/);
    }
    await file.close();
  },

  async "text is the same by either way of reading it"() {
    for (const bytes of ["", "plain", "\ufeffé€😀", [0x61, 0xff, 0xe2, 0x82]].map((given) => Buffer.from(given))) {
      fs.writeFileSync("text", bytes);
      assert.equal(fs.readFileSync("text", "utf8"), bytes.toString());
      assert.equal(await fs.promises.readFile("text", "utf8"), bytes.toString());
    }
    assert.throws(() => fs.readFileSync("tree", "utf8"), { code: "EISDIR" });
  },
});
