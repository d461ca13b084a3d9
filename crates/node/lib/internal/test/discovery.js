// Finding the test files: <https://nodejs.org/api/test.html#running-tests-from-the-command-line>

const fs = require("fs");
const path = require("path");
const options = require("internal/options");

const extensions = () => (options.has("no-strip-types") ? "{js,mjs,cjs}" : "{js,mjs,cjs,ts,mts,cts}");
const defaultPattern = () => `**/{test,test/**/*,test-*,*[._-]test}.${extensions()}`;

function glob(patterns, cwd) {
  return fs.globSync(patterns, { cwd, exclude: (name) => path.basename(name) === "node_modules" });
}

/** A name is taken as it stands if there is such a file, since a folder such as `[id]` looks like a pattern. */
function filesFor(pattern, cwd) {
  const isFile = binding("modules").isFile(path.resolve(cwd, pattern));
  return isFile ? [path.normalize(pattern)] : glob([pattern], cwd);
}

/** Their names, from the run's folder. */
function findTestFiles({ files, globPatterns, cwd, shard }) {
  const found = files ?? [...new Set(globPatterns.length > 0 ? globPatterns.flatMap((pattern) => filesFor(pattern, cwd)) : glob([defaultPattern()], cwd))].sort();
  return shard === undefined ? found : found.filter((_, index) => index % shard.total === shard.index - 1);
}

module.exports = { defaultPattern, extensions, findTestFiles, glob };
