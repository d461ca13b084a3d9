// `--run`: a script of the nearest package.json. The shell takes this process's place, so signals and the status are its own.

const path = require("path");
const { refuse } = require("internal/command/refuse");
const { parseJson, readText } = require("internal/modules/files");
const { nodeModulePaths } = require("internal/modules/search_paths");

const FAILED_STATUS = 1;

const quoteForShell = (argument) => `'${argument.replaceAll("'", "'\\''")}'`;

function findPackageFile() {
  for (let folder = process.cwd(); ; folder = path.dirname(folder)) {
    if (binding("modules").isFile(path.join(folder, "package.json"))) return path.join(folder, "package.json");
    if (folder === "/") return refuse(`there is no package.json in ${process.cwd()} or above it`, FAILED_STATUS);
  }
}

function readScripts(file) {
  try {
    return new Map(Object.entries(parseJson(readText(file), file)?.scripts ?? {}).filter(([, command]) => typeof command === "string"));
  } catch (error) {
    return refuse(error.message, FAILED_STATUS);
  }
}

/** @returns {never} */
function runScript(name) {
  const file = findPackageFile();
  const scripts = readScripts(file);
  if (!scripts.has(name)) {
    const list = [...scripts].map(([other, command]) => `\n  ${other}: ${command}`).join("");
    refuse(`Missing script: "${name}" for ${file}${list && `\n\nAvailable scripts are:${list}`}`, FAILED_STATUS);
  }
  const tools = nodeModulePaths(process.cwd()).map((folder) => `${folder}/.bin`).filter(require("fs").existsSync);
  const env = { ...process.env, PATH: [...tools, process.env.PATH].filter(Boolean).join(":"), NODE_RUN_SCRIPT_NAME: name, NODE_RUN_PACKAGE_JSON_PATH: file };
  process.chdir(path.dirname(file));
  process.execve("/bin/sh", ["/bin/sh", "-c", [scripts.get(name), ...process.argv.slice(1).map(quoteForShell)].join(" ")], env);
}

module.exports = { runScript };
