// The keys of less common terminals, and the editing keys that reach beyond the line.

const assert = require("node:assert/strict");
const { createInterface } = require("node:readline/promises");
const { PassThrough } = require("node:stream");
const { runCases } = require("./support/cases");

// The editor is off on a terminal that says it is dumb.
process.env.TERM = "xterm";

const open = (input = new PassThrough()) => createInterface({ input, output: new PassThrough().resume(), terminal: true });

runCases({
  async "the Linux console's and rxvt's sequences"() {
    const [{ input }, keys] = [open(), []];
    input.on("keypress", (text, { name, ctrl, meta, shift }) => keys.push([ctrl && "ctrl", meta && "meta", shift && "shift", name].filter(Boolean).join("+")));
    input.write("\x1b[[A\x1b[[5~\x1b[2$\x1b[7^\x1b[a\x1bOd\x1b\x1b ");
    assert.deepEqual(keys, ["f1", "pageup", "shift+insert", "ctrl+home", "shift+up", "ctrl+left", "meta+space"]);
  },

  async "Meta+Y goes back through the deletions"() {
    const reader = open();
    reader.input.write("one\x15two\x15\x19");
    assert.equal(reader.line, "two");
    reader.input.write("\x1by");
    assert.equal(reader.line, "one");
  },

  async "Ctrl+C and Ctrl+D reject an open question"() {
    for (const key of ["\x03", "\x04"]) {
      const reader = open();
      const answer = reader.question("?");
      reader.input.write(key);
      await assert.rejects(answer, { name: "AbortError" });
    }
  },
});
