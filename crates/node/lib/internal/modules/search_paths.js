// The folders in which `require` looks for packages.

const path = require("path");
const options = require("internal/options");

const isTidy = (folder) => folder[0] === "/" && !folder.endsWith("/") && !folder.includes("/.") && !folder.includes("//");

/** Each `node_modules` at or above a folder. */
function nodeModulePaths(from) {
  const paths = [];
  for (let folder = isTidy(from) ? from : path.resolve(from); folder.length > 1; folder = folder.slice(0, folder.lastIndexOf("/"))) {
    if (!folder.endsWith("/node_modules")) paths.push(`${folder}/node_modules`);
  }
  paths.push("/node_modules");
  return paths;
}

/** <https://nodejs.org/api/modules.html#loading-from-the-global-folders> */
function listGlobalPaths(nodePath = "", home = "") {
  if (options.has("no-global-search-paths")) return [];
  const inHome = home === "" ? [] : [path.resolve(home, ".node_modules"), path.resolve(home, ".node_libraries")];
  return [...nodePath.split(":").filter(Boolean), ...inHome, path.resolve(process.execPath, "../../lib/node")];
}

/** They come from the environment that the process started with, until a program has them read again. */
const current = options.derived(() => ({ paths: listGlobalPaths(binding("process").variable("NODE_PATH"), binding("process").variable("HOME")) }));

module.exports = {
  globalPaths: () => current().paths,
  nodeModulePaths,
  readGlobalPathsAgain() {
    current().paths = listGlobalPaths(process.env.NODE_PATH, process.env.HOME);
  },
};
