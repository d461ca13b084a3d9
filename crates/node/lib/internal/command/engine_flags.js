// `v8.setFlagsFromString`, for those of V8's flags that Glowplug has as options and that can still take effect.

const { unsupported, validate } = require("internal/errors");
const options = require("internal/options");

/** They are read each time that they matter. As in Node, `--expose-gc` shows in the contexts that are made afterwards. */
const SWITCHES = ["abort-on-uncaught-exception", "expose-gc"];

function setFlag(flag) {
  const [, negation, written = "", value] = /^--?(no[-_]?)?([\w-]+)(?:=(.*))?$/.exec(flag) ?? [];
  const name = written.replaceAll("_", "-");
  if (name === "stack-trace-limit" && /^\d+$/.test(value)) return void (Error.stackTraceLimit = Number(value));
  if (!SWITCHES.includes(name) || value !== undefined) throw unsupported(`the V8 flag ${flag}`);
  const others = options.all().filter(([other]) => other !== name);
  return options.setOptions(negation === undefined ? [...others, [name, undefined]] : others);
}

const setFlagsFromString = (flags) => validate.string(flags, "flags").split(/\s+/).filter(Boolean).forEach(setFlag);

module.exports = { setFlagsFromString };
