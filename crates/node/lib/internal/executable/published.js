// The files of a package that `npm pack` would take: <https://docs.npmjs.com/cli/configuring-npm/package-json#files>

const { matchesGlob } = binding("executable");
const fs = require("fs");
const path = require("path");
const { isBuiltExecutable } = require("internal/executable/built");
const { parseJson, readText } = require("internal/modules/files");

/** npm takes none of these, whatever a package says. It would take a file of variables, which so often holds secrets. */
const NEVER = ["{.git,.hg,.svn,CVS,node_modules,.npmrc,.npmignore,.gitignore,.DS_Store,npm-debug.log}", "{*.orig,.*.swp,._*}", "{.env,.env.*,*.env,.envrc}"];
const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lockb"];
const ALWAYS = /^(?:package\.json|(?:readme|licen[cs]e|copying)(?:\.[^/]*)?)$/i;

/** @typedef {{ glob: string, folder: string, isException: boolean, isForFolders: boolean }} Rule */

/**
 * @param {string} line As in `.gitignore`.
 * @param {string} folder What it is relative to.
 * @returns {Rule}
 */
function toRule(line, folder, isAnchored = line.replace(/\/$/, "").includes("/")) {
  const pattern = line.replace(/^!?(?:\.?\/)?/, "").replace(/\/$/, "");
  return { glob: isAnchored ? pattern : `**/${pattern}`, folder, isException: line.startsWith("!"), isForFolders: line.endsWith("/") };
}

function ignoreRulesIn(folder) {
  const file = [".npmignore", ".gitignore"].map((name) => path.join(folder, name)).find(fs.existsSync);
  const lines = file === undefined ? [] : readText(file).split("\n").map((line) => line.trimEnd());
  return lines.filter((line) => line !== "" && !line.startsWith("#")).map((line) => toRule(line, folder));
}

/** The rules of the workspace that a package is in, if any, and of the folders between the two. npm applies those too. */
function workspaceRulesFor(root) {
  const above = [];
  for (let folder = root; folder !== "/"; ) {
    folder = path.dirname(folder);
    above.unshift(folder);
    const file = path.join(folder, "package.json");
    const isWorkspace = fs.existsSync(path.join(folder, "pnpm-workspace.yaml")) || (fs.existsSync(file) && parseJson(readText(file), file)?.workspaces);
    if (isWorkspace) return above.flatMap(ignoreRulesIn);
  }
  return [];
}

/** The last rule that matches has the say. */
const ruleFor = (rules, place, isFolder) => rules.findLast(({ glob, folder, isForFolders }) => (isFolder || !isForFolders) && matchesGlob(glob, path.relative(folder, place)));

/**
 * @param {string} root
 * @param {{ files?: string[], main?: string, bin?: string | Record<string, string> }} manifest
 * @returns {string[]}
 */
function publishedFiles(root, { files, main, bin }) {
  const listed = Array.isArray(files) ? files.map((line) => toRule(`${line}`, root, !`${line}`.startsWith("!") || undefined)) : undefined;
  const named = [main, ...(typeof bin === "string" ? [bin] : Object.values(bin ?? {}))].filter((file) => typeof file === "string");
  const found = named.map((file) => path.join(root, file)).filter((file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile());
  const visit = (folder, outerRules, isFolderListed) => {
    // A list of files takes the place of the root's list of those to ignore.
    const rules = folder === root && listed !== undefined ? [] : [...outerRules, ...ignoreRulesIn(folder)];
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const [place, isFolder] = [path.join(folder, entry.name), entry.isDirectory()];
      if (NEVER.some((glob) => matchesGlob(glob, entry.name)) || (folder === root && LOCK_FILES.includes(entry.name))) continue;
      const isAlways = folder === root && !isFolder && ALWAYS.test(entry.name);
      if (!isAlways && ruleFor(rules, place, isFolder)?.isException === false) continue;
      const listing = listed && ruleFor(listed, place, isFolder);
      const isListed = listing === undefined ? isFolderListed : !listing.isException;
      if (isFolder) visit(place, rules, isListed);
      else if (entry.isFile() && (isListed || isAlways) && !isBuiltExecutable(place)) found.push(place);
    }
  };
  visit(root, workspaceRulesFor(root), listed === undefined);
  return found;
}

/**
 * The line of a `.gitignore` or an `.npmignore`, from `root`'s workspace down, that leaves out this file or a folder that it is in.
 * @returns {string | undefined} The same for all the files that the line leaves out.
 */
function whyIgnored(file, root) {
  let [place, rules] = [root, workspaceRulesFor(root)];
  for (const name of path.relative(root, file).split("/")) {
    rules = [...rules, ...ignoreRulesIn(place)];
    place = path.join(place, name);
    const rule = ruleFor(rules, place, place !== file);
    if (rule?.isException === false) return path.join(rule.folder, rule.glob);
  }
  return undefined;
}

module.exports = { publishedFiles, whyIgnored };
