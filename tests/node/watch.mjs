// `--watch`.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { failed, run, write } from "./support/command.js";

/** Each step is a line to wait for, and a change. The watcher may hear of a file late, so the change is made until it tells. */
async function follow(args, steps, env = {}) {
  const watcher = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "ignore"], env: { ...process.env, ...env } });
  let repeating;
  for await (const line of createInterface(watcher.stdout)) {
    if (line.startsWith("Restarting")) clearInterval(repeating);
    if (!line.includes(steps[0][0])) continue;
    const [, change] = steps.shift();
    if (steps.length === 0) break;
    if (change) repeating = setInterval(change, 500);
  }
  clearInterval(repeating);
  assert.deepEqual(steps, []);
  watcher.kill();
  await once(watcher, "exit");
}

function saveByRenaming(name, text) {
  fs.writeFileSync("saving", text);
  fs.renameSync("saving", name);
}

write({ "main.mjs": "import word from './lib/word.cjs'; console.log(word, process.argv[2]);", "lib/word.cjs": "module.exports = 'one';" });
await follow(["--watch", "main.mjs", "argument"], [
  ["one argument"],
  ["Completed running 'main.mjs argument'", () => saveByRenaming("lib/word.cjs", "module.exports = ;")],
  ["Failed running", () => saveByRenaming("lib/word.cjs", "module.exports = 'two';")],
  ["two argument", () => fs.rmSync("lib", { recursive: true, force: true })],
  ["Failed running", () => write({ "lib/word.cjs": "module.exports = 'three';" })],
  ["three argument"],
]);

write({
  "server.js": "process.on('SIGINT', () => (console.log('interrupted'), process.exit())); setTimeout(() => {}, 60_000); console.log('serving');",
  "assets/deep/page.txt": "",
});
await follow(["--watch-path", "assets", "--watch-kill-signal=SIGINT", "server.js"], [["serving", () => write({ "assets/deep/page.txt": "new" })], ["interrupted"], ["serving"]]);

// The program's own children are not watchers, though they inherit the variable.
write({ "parent.js": "console.log(require('child_process').execFileSync(process.execPath, ['main.mjs', 'child']).toString());" });
await follow(["parent.js"], [["three child"], ["Completed running"]], { NODE_OPTIONS: "--watch" });

failed(run(["--watch", "-e", "0"]), 9, /either --watch or --eval/);
