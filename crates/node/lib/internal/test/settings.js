// What a run of tests is asked to do, from the options of `run` or from the command line.

const path = require("path");
const { invalidType, invalidValue, validate } = require("internal/errors");
const options = require("internal/options");
const { toPattern, toTagFilter } = require("internal/test/filters");

const MAX_UINT32 = 2 ** 32 - 1;
const LONGEST_TIMEOUT = 2 ** 31 - 1;

/** Whether this process runs one file for a runner, which reads its events. */
const isChild = () => process.env.NODE_TEST_CONTEXT === "child-v8";

function checkTimeout(timeout, name = "options.timeout") {
  if (timeout == null || timeout === Infinity) return timeout;
  if (!(validate.number(timeout, name) >= 0 && timeout <= LONGEST_TIMEOUT)) validate.integer(timeout, name, 0, LONGEST_TIMEOUT);
  return timeout;
}

/** `most` is what `true` stands for. */
function checkConcurrency(concurrency, most) {
  if (concurrency == null) return undefined;
  if (typeof concurrency === "boolean") return concurrency ? most() : 1;
  if (typeof concurrency !== "number") throw invalidType("options.concurrency", "one of type boolean or number", concurrency);
  return validate.integer(concurrency, "options.concurrency", 1, MAX_UINT32);
}

/** One value stands for a list of one. */
function listOf(given, name, convert) {
  if (given == null) return [];
  return Array.isArray(given) ? given.map((item, index) => convert(item, `${name}[${index}]`)) : [convert(given, name)];
}

const stringsOf = (given, name) => listOf(validate.array(given, name), name, validate.string);

function checkShard(shard) {
  const total = validate.integer(validate.object(shard, "options.shard").total, "options.shard.total", 1);
  return { total, index: validate.integer(shard.index, "options.shard.index", 1, total) };
}

function checkCombinations(given, { isolation, watch, seed }) {
  const refuse = (name, reason) => {
    if (given[name]) throw invalidValue(`options.${name}`, name === "shard" ? watch : given[name], reason);
  };
  if (given.files != null && given.globPatterns?.length > 0) refuse("globPatterns", "is not supported when specifying 'options.files'");
  if (isolation === "none") refuse("env", "is not supported with isolation='none'");
  if (seed !== undefined) refuse("rerunFailuresFilePath", "is not supported with a random order");
  if (!watch) return;
  refuse("shard", "shards not supported with watch mode");
  for (const name of ["forceExit", "randomize", "randomSeed"]) refuse(name, "is not supported with watch mode");
}

function coverageSettings(given) {
  const threshold = (name) => validate.integer(given[name] ?? 0, `options.${name}`, 0, 100);
  const globs = (name) => (typeof given[name] === "string" ? [given[name]] : stringsOf(given[name] ?? [], `options.${name}`));
  const settings = {
    include: globs("coverageIncludeGlobs"),
    exclude: globs("coverageExcludeGlobs"),
    includesAll: validate.boolean(given.coverageIncludeAll ?? false, "options.coverageIncludeAll"),
    thresholds: { line: threshold("lineCoverage"), branch: threshold("branchCoverage"), function: threshold("functionCoverage") },
  };
  return validate.boolean(given.coverage ?? false, "options.coverage") ? settings : undefined;
}

/** Checks the options of `run`, and fills in their defaults. */
function settingsFrom(given) {
  const flag = (name, usual = false) => validate.boolean(given[name] ?? usual, `options.${name}`);
  const optional = (name, check) => (given[name] == null ? undefined : check(given[name], `options.${name}`));
  const seed = optional("randomSeed", (value, name) => validate.integer(value, name, 0, MAX_UINT32));
  const settings = {
    cwd: path.resolve(validate.string(given.cwd === undefined ? "" : given.cwd, "options.cwd")),
    files: optional("files", validate.array),
    globPatterns: optional("globPatterns", stringsOf) ?? [],
    isolation: validate.oneOf(given.isolation ?? "process", "options.isolation", ["process", "none"]),
    concurrency: checkConcurrency(given.concurrency, () => require("os").availableParallelism()) ?? 1,
    timeout: checkTimeout(given.timeout) ?? Infinity,
    signal: validate.abortSignal(given.signal, "options.signal"),
    only: flag("only"),
    forbidOnly: flag("forbidOnly", options.has("test-forbid-only")),
    forceExit: flag("forceExit"),
    watch: flag("watch"),
    seed: seed ?? (flag("randomize") ? Math.floor(Math.random() * MAX_UINT32) : undefined),
    shard: optional("shard", checkShard),
    namePatterns: listOf(given.testNamePatterns, "options.testNamePatterns", toPattern),
    skipPatterns: listOf(given.testSkipPatterns, "options.testSkipPatterns", toPattern),
    tagFilters: listOf(given.testTagFilters, "options.testTagFilters", toTagFilter),
    tagExpressions: listOf(given.testTagFilters, "options.testTagFilters", validate.string),
    execArgv: optional("execArgv", stringsOf) ?? [],
    argv: optional("argv", stringsOf) ?? [],
    env: optional("env", validate.object),
    inspectPort: given.inspectPort,
    setup: optional("setup", validate.function),
    globalSetupPath: optional("globalSetupPath", validate.string),
    rerunFile: optional("rerunFailuresFilePath", validate.string),
    coverage: coverageSettings(given),
  };
  checkCombinations(given, settings);
  return settings;
}

function shardOfCommandLine() {
  const text = options.valueOf("test-shard");
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (total === undefined) throw invalidValue("--test-shard", text, "must be in the form of <index>/<total>");
  return { index: Number(index), total: Number(total) };
}

function settingsOfCommandLine() {
  const number = (name) => (options.has(name) ? Number(options.valueOf(name)) : undefined);
  const percent = (name) => validate.integer(number(name) ?? 0, `--${name}`, 0, 100);
  const patterns = (name) => options.allOf(name).map((text) => toPattern(text, `--${name}`));
  const misplaced = !isChild() && !options.has("experimental-test-coverage") && options.all().find(([name]) => name.startsWith("test-coverage-"));
  if (misplaced) throw invalidValue(`--${misplaced[0]}`, misplaced[1], "needs --experimental-test-coverage. --coverage has options of its own");
  const isRunner = options.has("test");
  return settingsFrom({
    globPatterns: isRunner ? process.argv.slice(1) : undefined,
    isolation: options.valueOf("test-isolation"),
    concurrency: isRunner && (number("test-concurrency") || true),
    timeout: number("test-timeout") || Infinity,
    only: options.has("test-only"),
    forceExit: options.has("test-force-exit"),
    watch: isRunner && options.has("watch"),
    randomize: options.has("test-randomize"),
    randomSeed: number("test-random-seed"),
    shard: shardOfCommandLine(),
    testNamePatterns: patterns("test-name-pattern"),
    testSkipPatterns: patterns("test-skip-pattern"),
    testTagFilters: options.allOf("experimental-test-tag-filter"),
    globalSetupPath: isChild() ? undefined : options.valueOf("test-global-setup"),
    rerunFailuresFilePath: options.valueOf("test-rerun-failures"),
    coverage: !isChild() && options.has("experimental-test-coverage"),
    coverageIncludeGlobs: options.allOf("test-coverage-include"),
    coverageExcludeGlobs: options.allOf("test-coverage-exclude"),
    coverageIncludeAll: options.has("test-coverage-include-all"),
    lineCoverage: percent("test-coverage-lines"),
    branchCoverage: percent("test-coverage-branches"),
    functionCoverage: percent("test-coverage-functions"),
  });
}

module.exports = { MAX_UINT32, checkConcurrency, checkTimeout, isChild, settingsFrom, settingsOfCommandLine };
