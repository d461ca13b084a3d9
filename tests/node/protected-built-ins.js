// Nothing that a program does to the standard globals and prototypes changes what the runtime's modules do.

const assert = require("node:assert/strict");
const { run, succeeded } = require("./support/command.js");

/** Runs in the child: everyday work, with none of the built-ins. */
async function work(require, say) {
  const fs = require("node:fs"), util = require("node:util"), path = require("node:path");
  const emitter = new (require("node:events"))();
  emitter.once("news", say).emit("news", path.resolve("/a/b", "../c"));
  say(util.inspect({ list: [1, 2n], text: "one\ntwo", nested: { deep: { deeper: { deepest: 1 } } } }));
  say(util.format("%s=%d %j", "key", 4.5, [null]));
  say(Buffer.concat([Buffer.from("glow"), Buffer.from("706c7567", "hex")]).toString("base64"));
  say(new URL("../x?a=1&b=%20", "http://example.test/p/q").searchParams.get("b").length);
  fs.writeFileSync("note.json", '{ "kept": true }');
  say(require(path.resolve("note.json")).kept);
  say(require("node:child_process").execSync("cat note.json", { encoding: "utf8" }));
  say(typeof process.env.PATH);
  process.nextTick(say, "tick");
  setTimeout(() => fs.createReadStream("note.json", "utf8").on("data", say).on("close", () => console.log("done", [0])), 1);
}

const VANDALS = {
  "replacing every method": () => {
    const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys, defineProperty } = Reflect;
    const owners = [getPrototypeOf([].values()), getPrototypeOf(new Map().keys()), getPrototypeOf(Uint8Array.prototype), Reflect, Math, JSON];
    for (const Type of [Object, Function, Array, String, Number, RegExp, Map, Set, WeakMap, Promise, Error, Date]) owners.push(Type, Type.prototype);
    const thrower = () => { throw "a replaced method ran"; };
    for (let index = 0; index < owners.length; index++) {
      const keys = ownKeys(owners[index]);
      for (let at = 0; at < keys.length; at++) {
        const { value, get } = getOwnPropertyDescriptor(owners[index], keys[at]);
        // Inspecting names an object by what its prototypes really have.
        if (keys[at] !== "constructor" && (get || typeof value === "function")) defineProperty(owners[index], keys[at], { value: thrower });
      }
    }
  },
  "adding to prototypes": () => {
    const trap = { __proto__: null, get: () => "/", set() { throw "a setter ran"; }, enumerable: true };
    for (const key of [0, 1, "get", "has", "value", "cwd", "encoding", "flag", "depth", "signal", "code", "length", "fd", "start"]) {
      Object.defineProperty(Object.prototype, key, trap);
    }
  },
  "freezing prototypes": () => [Object, Function, Array, Error].forEach((Type) => Object.freeze(Type.prototype)),
  "deleting globals": () => {
    for (const name of ["Object", "Array", "Map", "Set", "Symbol", "Promise", "Reflect", "JSON", "Math", "Uint8Array", "Error", "String"]) delete globalThis[name];
  },
};

function outputAfter(vandal, flags, warmUp = "") {
  const program = `const { writeSync } = require("node:fs"); ${warmUp}; (${vandal})(); (${work})(require, (text) => writeSync(1, text + "\\n"))`;
  const outcome = run([...flags, "-e", program]);
  succeeded(outcome);
  return outcome.stdout;
}

const expected = outputAfter(() => {}, []);
assert.match(expected, /^\/a\/c\n[^]*\ndone \[ 0 \]\n$/);
// What the caches and the optimizer have learned before a change must not serve afterwards.
const WARM_UP = `for (let turn = 0; turn < 200; turn++) require("node:util").inspect({ list: [require("node:path").resolve("a")] })`;
for (const [name, vandal] of Object.entries(VANDALS)) {
  assert.equal(outputAfter(vandal, []), expected, name);
  assert.equal(outputAfter(vandal, ["--eager-tiers"], WARM_UP), expected, name);
}

// The program itself sees its changes: in its callbacks, in its jobs, and in the built-ins that it calls.
const { join } = Array.prototype;
Array.prototype.join = () => "joined";
const emitter = new (require("node:events"))().on("look", () => assert.equal(`${[1, 2]}`, "joined"));
for (let turn = 0; turn < 100; turn++) {
  emitter.emit("look");
  assert.equal(require("node:util").format("%o", "a", [1, 2]), "'a' [ 1, 2 ]");
}
Array.prototype.join = join;

Map.prototype.then = (resolve) => resolve("a thenable");
let settled;
Promise.resolve().then(() => new Map()).then((value) => (settled = value));
process.on("exit", () => assert.equal(settled, "a thenable"));

// These hooks are there to be set.
BigInt.prototype.toJSON = () => "big";
Set.prototype[Symbol.for("nodejs.util.inspect.custom")] = () => "a set";
assert.equal(require("node:util").format("%j %O", 1n, new Set()), '"big" a set');
