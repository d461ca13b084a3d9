// `process.env`: a copy of the environment, from which children get theirs.

const { setTimeZone } = binding("engine");
const { codedError } = require("internal/errors");
const { beforeSaving } = require("internal/snapshot/state");

function createEnvironment() {
  const variables = {};
  const store = (name, value) => Object.defineProperty(variables, name, { value, writable: true, enumerable: true, configurable: true });
  const fill = () => binding("process").environment().forEach(([name, value]) => store(name, value));
  fill();
  beforeSaving(() => {
    for (const name of Object.keys(variables)) delete variables[name];
    return fill;
  });

  function set(_, name, value) {
    store(`${name}`, `${value}`);
    if (name === "TZ") setTimeZone(variables.TZ);
    return true;
  }

  return new Proxy(variables, {
    set,
    defineProperty(_, name, descriptor) {
      if (descriptor.writable && descriptor.enumerable && descriptor.configurable) return set(_, name, descriptor.value);
      const message = "'process.env' only accepts a configurable, writable, and enumerable data descriptor";
      throw codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", message);
    },
    deleteProperty(_, name) {
      if (name === "TZ") setTimeZone(undefined);
      return delete variables[name];
    },
  });
}

module.exports = { createEnvironment };
