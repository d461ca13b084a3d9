const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");

/** Types each line when the one before it has been answered, and gives all that was printed. */
function session(lines) {
  const child = spawn(process.execPath, ["-i"], { env: { ...process.env, NODE_REPL_HISTORY: "" } });
  let output = "";
  child.stdout.on("data", (bytes) => {
    output += bytes;
    if (!output.endsWith("> ")) return;
    if (lines.length > 0) child.stdin.write(`${lines.shift()}\n`);
    else child.stdin.end();
  });
  return new Promise((resolve) => child.on("close", () => resolve(output)));
}

session(["let a = await 1; const [b] = [2]; class C {}", "`${a}${b}${C.name}`", '"x\\\ny"']).then((output) => {
  assert.match(output, /'12C'/);
  assert.match(output, /'xy'/);
});
