// <https://nodejs.org/api/wasi.html>

const { codedError, validate } = require("internal/errors");
const { types } = require("util");

const NAMESPACES = { __proto__: null, preview1: "wasi_snapshot_preview1", unstable: "wasi_unstable" };
/** It is thrown through the program by `proc_exit`. */
const EXITED = Symbol("exited");

function checkOptions(options) {
  const { version, args = [], env = {}, preopens = {}, stdin = 0, stdout = 1, stderr = 2, returnOnExit = true } = validate.object(options, "options");
  validate.oneOf(validate.string(version, "options.version"), "options.version", Object.keys(NAMESPACES));
  const variables = Object.entries(validate.object(env, "options.env")).filter(([, value]) => value !== undefined);
  return {
    version,
    args: validate.array(args, "options.args").map(String),
    env: variables.map(([name, value]) => `${name}=${value}`),
    preopens: Object.entries(validate.object(preopens, "options.preopens")).map(([name, folder]) => [name, String(folder)]),
    stdio: Object.entries({ stdin, stdout, stderr }).map(([name, fd]) => validate.integer(fd, `options.${name}`, 0, 2 ** 31 - 1)),
    returnOnExit: validate.boolean(returnOnExit, "options.returnOnExit"),
  };
}

function exportsOf(instance) {
  return validate.object(validate.object(instance, "instance").exports, "instance.exports");
}

function refuseExport(exports, name) {
  if (exports[name] !== undefined) throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", `The "instance.exports.${name}" property must be undefined. Received function ${exports[name].name}`);
}

class WASI {
  #namespace;
  #exitCode = 0;
  /** Its `memory` is set when the program starts. */
  #guest = { memory: undefined };

  constructor(options = {}) {
    const { version, returnOnExit, ...given } = checkOptions(options);
    const exit = (code) => {
      if (!returnOnExit) process.exit(code);
      this.#exitCode = code;
      throw EXITED;
    };
    this.#namespace = NAMESPACES[version];
    this.wasiImport = require("internal/wasi/calls")(this.#guest, { ...given, exit });
  }

  getImportObject() {
    return { [this.#namespace]: this.wasiImport };
  }

  finalizeBindings(instance, { memory = instance?.exports?.memory } = {}) {
    if (this.#guest.memory !== undefined) throw codedError(Error, "ERR_WASI_ALREADY_STARTED", "WASI instance has already started");
    exportsOf(instance);
    // It may be from another context.
    if (Object.prototype.toString.call(memory) !== "[object WebAssembly.Memory]" || !types.isAnyArrayBuffer(memory.buffer)) {
      throw codedError(TypeError, "ERR_INVALID_ARG_TYPE", 'The "instance.exports.memory" property must be a WebAssembly.Memory object');
    }
    this.#guest.memory = memory;
  }

  start(instance) {
    this.finalizeBindings(instance);
    const start = validate.function(instance.exports._start, "instance.exports._start");
    refuseExport(instance.exports, "_initialize");
    try {
      start();
    } catch (error) {
      if (error !== EXITED) throw error;
    }
    return this.#exitCode;
  }

  initialize(instance) {
    this.finalizeBindings(instance);
    const { _initialize: initialize } = instance.exports;
    refuseExport(instance.exports, "_start");
    if (initialize !== undefined) validate.function(initialize, "instance.exports._initialize")();
  }
}

module.exports = { WASI };
