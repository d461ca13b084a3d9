// `--experimental-test-coverage`: gathers the V8-style coverage files of a run's processes, and sums them up as Node does.
// Glowplug's own report, `--coverage`, is made in Rust and counts statements instead.

const native = binding("reports");
const fs = require("fs");
const path = require("path");
const options = require("internal/options");
const { matcherFor } = require("internal/path/glob");
const { FileCoverage, tally } = require("internal/test/coverage_counts");
const { defaultPattern, extensions, glob } = require("internal/test/discovery");
const { asPath } = require("internal/test/location");

const KINDS = { line: "Line", branch: "Branch", function: "Function" };

/** The folder that this process writes its own counts to, once it has started counting. */
let ownFolder;

const createFolder = () => fs.mkdtempSync(path.join(require("os").tmpdir(), "glowplug-coverage-"));

function fileFilter({ cwd, coverage: { include, exclude } }) {
  const [wanted, unwanted] = [include, exclude.length > 0 ? exclude : [defaultPattern()]].map((patterns) => patterns.map(matcherFor));
  return (file) => {
    const name = path.relative(cwd, file);
    const fits = (matches) => matches(name) || matches(file);
    return !unwanted.some(fits) && (wanted.length > 0 ? wanted.some(fits) : !name.split("/").includes("node_modules"));
  };
}

function readCounts(folder, settings) {
  const [files, isWanted] = [new Map(), fileFilter(settings)];
  const coverageOf = (file, source) => {
    if (!files.has(file)) files.set(file, isWanted(file) && (source !== undefined || fs.existsSync(file)) ? new FileCoverage(file, source ?? fs.readFileSync(file, "utf8")) : undefined);
    return files.get(file);
  };
  for (const name of fs.readdirSync(folder)) {
    const { result, "source-map-cache": maps } = JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
    for (const { url, functions } of result.filter((script) => script.url.startsWith("file:"))) {
      const map = options.has("enable-source-maps") ? maps?.[url] : undefined;
      if (map?.data) require("internal/test/coverage_maps").addThroughMap(functions, map, coverageOf);
      else coverageOf(asPath(url))?.add(functions);
    }
  }
  if (settings.coverage.includesAll) {
    for (const file of glob([`**/*.${extensions()}`], settings.cwd).map((name) => path.resolve(settings.cwd, name))) if (!files.has(file)) coverageOf(file)?.addUnloaded();
  }
  return [...files.keys()].sort().flatMap((file) => files.get(file)?.summary() ?? []);
}

/** @returns {{ summary?: object, problems: string[] }} */
function report(folder, settings, usersFolder) {
  try {
    const [files, { thresholds }] = [readCounts(folder, settings), settings.coverage];
    const sum = (key) => files.reduce((total, file) => total + file[key], 0);
    const totals = Object.assign({}, ...Object.values(KINDS).map((kind) => tally(kind, sum(`covered${kind}Count`), sum(`total${kind}Count`))));
    const problems = Object.entries(KINDS).flatMap(([name, kind]) => {
      const percent = totals[`covered${kind}Percent`];
      return percent < thresholds[name] ? [`Error: ${percent.toFixed(2)}% ${name} coverage does not meet threshold of ${thresholds[name]}%.`] : [];
    });
    if (usersFolder) fs.cpSync(folder, usersFolder, { recursive: true });
    return { summary: { workingDirectory: settings.cwd, files, totals, thresholds }, problems };
  } catch (error) {
    return { problems: [`Warning: Could not report code coverage. ${error}`] };
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function coverageOfChildren(settings) {
  const folder = createFolder();
  return { variables: { NODE_V8_COVERAGE: folder }, report: () => report(folder, settings, process.env.NODE_V8_COVERAGE) };
}

/** It must come before the code that is to be counted has run. */
function startCounting() {
  if (ownFolder !== undefined) return;
  ownFolder = { path: createFolder(), users: process.env.NODE_V8_COVERAGE };
  native.startV8Coverage((process.env.NODE_V8_COVERAGE = ownFolder.path));
  // The program may turn out to have no tests.
  require("internal/process/exit").atExit(() => {
    native.stopV8Coverage();
    fs.rmSync(ownFolder.path, { recursive: true, force: true });
  });
}

function coverageOfThisProcess(settings) {
  startCounting();
  return {
    report() {
      native.takeV8Coverage();
      native.stopV8Coverage();
      return report(ownFolder.path, settings, ownFolder.users);
    },
  };
}

module.exports = { coverageOfChildren, coverageOfThisProcess, startCounting };
