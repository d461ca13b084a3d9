import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { fileURLToPath, pathToFileURL } from "node:url";
import "rehearsal";

export const own = createRequire(fileURLToPath(import.meta.url))("./package.json");
export const read = (file) => readFile(new URL(pathToFileURL(file)), "utf8");
