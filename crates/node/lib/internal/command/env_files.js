// `--env-file` and `process.loadEnvFile`. A variable that is already set keeps its value.

const { refuse } = require("internal/command/refuse");
const { readText } = require("internal/modules/files");
const options = require("internal/options");
const { print } = require("internal/process/stdio");

/** These are read from the real environment as the runtime starts, so a file can set them only for a new start. */
const READ_AT_START = [
  "HOME", "NODE_COMPILE_CACHE", "NODE_DISABLE_COMPILE_CACHE", "NODE_OPTIONS", "NODE_PATH", "NODE_PENDING_DEPRECATION",
  "NODE_PRESERVE_SYMLINKS", "NODE_PRESERVE_SYMLINKS_MAIN", "NODE_REDIRECT_WARNINGS", "NODE_V8_COVERAGE", "XDG_CACHE_HOME",
];

const readVariables = (file) => require("util").parseEnv(readText(file));

/** Gives the names that were new. */
function addVariables(variables) {
  const names = Object.keys(variables).filter((name) => !Object.hasOwn(process.env, name));
  for (const name of names) process.env[name] = variables[name];
  return names;
}

function loadEnvFile(file = ".env") {
  addVariables(readVariables(`${require("internal/fs/arguments").toPath(file)}`));
}

/** A later file wins over an earlier one. */
function loadEnvFiles() {
  const [variables, missing] = [{ __proto__: null }, []];
  for (const [option, file] of options.all().filter(([option]) => option === "env-file" || option === "env-file-if-exists")) {
    try {
      Object.assign(variables, readVariables(file));
    } catch (error) {
      if (error.code === "ENOENT" && option === "env-file-if-exists") missing.push(file);
      else refuse(error.code === "ENOENT" ? `${file}: not found` : `cannot read ${file}: ${error.message}`);
    }
  }
  if (addVariables(variables).some((name) => READ_AT_START.includes(name))) process.execve(process.execPath, binding("process").arguments());
  for (const file of missing) print(2, `${file} not found. Continuing without it.\n`);
}

module.exports = { loadEnvFile, loadEnvFiles };
