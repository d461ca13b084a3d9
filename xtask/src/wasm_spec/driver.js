// Carries out the commands of a specification's script, for `script.rs`.
"use strict";

/** It stands for an instance whose module needs a feature that is absent, and is thrown by whatever uses that. */
const LEFT_OUT = Symbol("left out");
const instances = new Map();
const constant = (type, value) => new WebAssembly.Global({ value: type }, value);
const registered = new Map().set("spectest", {
  ...Object.fromEntries(["", "_i32", "_i64", "_f32", "_f64", "_i32_f32", "_f64_f64"].map((types) => [`print${types}`, () => {}])),
  global_i32: constant("i32", 666),
  global_i64: constant("i64", 666n),
  global_f32: constant("f32", 666.6),
  global_f64: constant("f64", 666.6),
  table: new WebAssembly.Table({ element: "anyfunc", initial: 10, maximum: 20 }),
  memory: new WebAssembly.Memory({ initial: 1, maximum: 2 }),
  shared_memory: new WebAssembly.Memory({ initial: 1, maximum: 2, shared: true }),
});

function present(exports) {
  if (exports === LEFT_OUT) throw LEFT_OUT;
  return exports;
}

function compile(bytes) {
  try {
    return new WebAssembly.Module(bytes);
  } catch (error) {
    throw error.message.includes("which Glowplug does not have") ? LEFT_OUT : error;
  }
}

const commands = {
  compile: (bytes) => void compile(bytes),
  refuse: (bytes) => void new WebAssembly.Module(bytes),
  require: (_, number) => void present(instances.get(number)),
  register: (_, number, name) => void registered.set(name, instances.get(number)),
  instantiate(bytes, number) {
    instances.set(number, LEFT_OUT);
    const imports = new Proxy({}, { get: (_, name) => present(registered.get(name) ?? {}) });
    instances.set(number, new WebAssembly.Instance(compile(bytes), imports).exports);
  },
  probe(bytes, number, name) {
    const imports = { target: instances.get(number)[name], extern: (value) => value, number: (value) => BigInt(value ?? -1) };
    return new WebAssembly.Instance(compile(bytes), { "": imports }).exports.run();
  },
};

globalThis.answer = (bytes, request) => {
  const [command, ...rest] = JSON.parse(request);
  try {
    const words = [commands[command](bytes, ...rest) ?? []].flat();
    return `gave ${words.map((word) => BigInt.asUintN(64, word)).join(" ")}`;
  } catch (error) {
    return error === LEFT_OUT ? "left out" : error instanceof WebAssembly.Exception ? "Exception" : String(error);
  }
};
