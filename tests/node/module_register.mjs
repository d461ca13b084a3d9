// `module.register`: hooks on a thread of their own, beneath those of `registerHooks`.
import assert from "node:assert";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { register, registerHooks } from "node:module";
import { pathToFileURL } from "node:url";

process.noDeprecation = true;
const asUrl = (source) => `data:text/javascript,${encodeURIComponent(source)}`;

const { port1, port2 } = new MessageChannel();
register(asUrl(`
  import { once } from "node:events";
  import { isInternalThread } from "node:worker_threads";
  let port;
  export const initialize = async (data) => void ({ port } = data);
  export async function resolve(specifier, context, next) {
    if (specifier === "refused") throw Object.assign(new RangeError("no"), { code: "E_REFUSED" });
    if (specifier === "unfinished") return { url: "virtual:x" };
    return specifier.startsWith("virtual:") ? { url: specifier, shortCircuit: true } : next(specifier);
  }
  export async function load(url, context, next) {
    if (!url.startsWith("virtual:")) return next(url);
    port.postMessage(url);
    const [answer] = await once(port, "message");
    return { format: "module", source: "export default " + JSON.stringify([answer, isInternalThread]), shortCircuit: true };
  }`), { data: { port: port2 }, transferList: [port2] });
port1.on("message", (url) => port1.postMessage(url.toUpperCase())).unref();
register(asUrl(`export const resolve = (specifier, context, next) => next(specifier.replace("newer:", "virtual:"));`));
registerHooks({ resolve: (specifier, context, next) => next(specifier.replace("sync:", "newer:")) });

assert.deepStrictEqual((await import("sync:name")).default, ["VIRTUAL:NAME", true]);
await assert.rejects(import("refused"), { name: "RangeError", code: "E_REFUSED" });
await assert.rejects(import("unfinished"), { code: "ERR_LOADER_CHAIN_INCOMPLETE" });
await assert.rejects(import("./missing.mjs"), { code: "ERR_MODULE_NOT_FOUND" });
fs.writeFileSync("old.cjs", "exports.name = 'old';");
assert.strictEqual((await import(pathToFileURL("old.cjs"))).name, "old");

fs.writeFileSync("main.txt", "hello");
const run = (hooks) => spawnSync(process.execPath, ["--loader", asUrl(hooks), "main.txt"], { encoding: "utf8" });
const shouting = `export async function load(url, context, next) {
  const { source } = await next(url, { format: "module" });
  return { format: "module", source: "console.log('" + String(source).toUpperCase() + "')" };
}`;
assert.strictEqual(run(shouting).stdout, "HELLO\n");
assert.strictEqual(run("export const load = () => process.exit(42);").status, 42);
assert.strictEqual(run("export const load = () => new Promise(() => {});").status, 13);
