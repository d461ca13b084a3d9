// `process.env`: a copy of the environment, from which children get theirs.

const { setTimeZone } = binding("engine");
const { codedError } = require("internal/errors");
const { beforeSaving } = require("internal/snapshot/state");
const { disguisedProxy } = require("internal/util/kinds");

const NOT_TEXT =
  "Assigning any value other than a string, number, or boolean to a process.env property is deprecated. " +
  "Please make sure to convert the value to a string before setting process.env with it.";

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
    if (!["string", "number", "boolean"].includes(typeof value)) require("internal/process/warnings").warnOfPendingDeprecation("DEP0104", NOT_TEXT);
    // No environment can hold a variable that has no name.
    if (name !== "") store(`${name}`, `${value}`);
    if (name === "TZ") setTimeZone(variables.TZ);
    return true;
  }

  return disguisedProxy(variables, {
    set,
    defineProperty(_, name, descriptor) {
      if (descriptor.writable && descriptor.enumerable && descriptor.configurable) return set(_, name, descriptor.value);
      const isAccessor = "get" in descriptor || "set" in descriptor;
      const rule = isAccessor ? "does not accept an accessor(getter/setter) descriptor" : "only accepts a configurable, writable, and enumerable data descriptor";
      throw codedError(TypeError, "ERR_INVALID_OBJECT_DEFINE_PROPERTY", `'process.env' ${rule}`);
    },
    deleteProperty(_, name) {
      if (name === "TZ") setTimeZone(undefined);
      return delete variables[name];
    },
  });
}

module.exports = { createEnvironment };
