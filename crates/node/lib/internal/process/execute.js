// `process.execve`: replacing this process with another program.

const { check, invalidValue, validate } = require("internal/errors");

const isCString = (text) => typeof text === "string" && !text.includes("\0");

/** It returns only by throwing. As in Node, no listener of `exit` runs. */
function execve(file, args = [], env = process.env) {
  validate.string(file, "execPath");
  for (const [index, argument] of validate.array(args, "args").entries()) {
    if (!isCString(argument)) throw invalidValue(`args[${index}]`, argument, "must be a string without null bytes");
  }
  const variables = Object.entries(validate.object(env, "env"));
  if (!variables.flat().every(isCString)) throw invalidValue("env", env, "must be an object with string keys and values without null bytes");
  const pairs = variables.map(([name, value]) => `${name}=${value}`);
  require("diagnostics_channel").channel("process.execve").publish({ execPath: file, args, env: pairs });
  check(binding("process").execute(file, args, pairs), "execve", { path: file });
}

module.exports = { execve };
