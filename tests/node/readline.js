const assert = require("node:assert/strict");
const readline = require("node:readline");
const { PassThrough, Readable } = require("node:stream");

const [UP, LEFT, HOME, BACKSPACE] = ["\x1b[A", "\x1b[D", "\x01", "\x7f"];

async function splitsLines() {
  const chunks = [Buffer.from("a\r"), Buffer.from("\nb\n\n\xc3", "latin1"), Buffer.of(0xa9)];
  const lines = readline.createInterface({ input: Readable.from(chunks), crlfDelay: Infinity });
  assert.deepEqual(await Array.fromAsync(lines), ["a", "b", "", "é"]);
}

async function asks() {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: "utf8" })];
  const reader = readline.promises.createInterface({ input, output });
  const answer = reader.question("Name? ");
  input.write("Ada\n");
  assert.deepEqual([await answer, output.read()], ["Ada", "Name? "]);
  await assert.rejects(reader.question("", { signal: AbortSignal.abort() }), { name: "AbortError" });
  reader.close();
  await assert.rejects(reader.question(""), { code: "ERR_USE_AFTER_CLOSE" });
}

async function edits() {
  const [input, output, lines] = [new PassThrough(), Object.assign(new PassThrough().resume(), { columns: 10 }), []];
  const completer = (line) => [["complete", "compare"].filter((word) => word.startsWith(line)), line];
  const reader = readline.createInterface({ input, output, terminal: true, completer }).on("line", (line) => lines.push(line));
  const type = async (...keys) => {
    for (const key of keys) await new Promise((resolve) => input.write(key, () => setImmediate(resolve)));
  };
  await type("ac😀", BACKSPACE, LEFT, "b", HOME, "_", "\r\n", "one two x", "\x17", BACKSPACE, "\x15", "\x19", "!\r", "c", "\t", "l", "\t", "\r", UP, UP, "\r");
  assert.deepEqual(lines, ["_abc", "one two!", "complete", "one two!"]);
  assert.deepEqual(reader.history, lines.toReversed());
  await type("世界世界世");
  assert.deepEqual(reader.getCursorPos(), { cols: 2, rows: 1 });

  const keys = [];
  input.on("keypress", (_, { name, ctrl, meta, shift }) => keys.push([name, ctrl, meta, shift]));
  await type("\x1b[1;", "5C", "\x1bx", "Q", "\x1b[3~", "\x15", "\x04");
  assert.deepEqual(keys.slice(0, 4), [["right", true, false, false], ["x", false, true, false], ["q", false, false, true], ["delete", false, false, false]]);
  assert.equal(reader.closed, true);
}

(async () => {
  for (const test of [splitsLines, asks, edits]) await test();
  console.log("done");
})();
