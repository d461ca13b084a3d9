// Prints each JavaScript file that it is given, formatted. docs/snapshots.md says how to make it start hot.

import { readFileSync } from "node:fs";
import { startupSnapshot } from "node:v8";
import * as prettier from "prettier";

/** @param {string} file */
const format = (file) => prettier.format(readFileSync(file, "utf8"), { parser: "babel" });

async function main() {
  // After `--snapshot-blob`, no script's name comes before the arguments.
  const isFromBlob = process.execArgv.some((option) => option.startsWith("--snapshot-blob"));
  for (const file of process.argv.slice(isFromBlob ? 1 : 2)) process.stdout.write(await format(file));
}

if (startupSnapshot.isBuildingSnapshot()) {
  // This loads the parser, and runs the functions that should get machine code.
  for (let turn = 0; turn < 3; turn++) await format(import.meta.filename);
  startupSnapshot.setDeserializeMainFunction(main);
} else {
  await main();
}
