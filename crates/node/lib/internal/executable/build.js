// `--build-executable OUT ENTRY [-- TRAINING ARGUMENTS]`. The entry runs only for training, in a process of its own.

const native = binding("executable");
const fs = require("fs");
const path = require("path");
const { refuse } = require("internal/command/refuse");
const { check } = require("internal/errors");
const { isBuiltExecutable } = require("internal/executable/built");
const { Contents, packageHolding } = require("internal/executable/contents");
const { whyIgnored } = require("internal/executable/published");
const { Module } = require("internal/modules/commonjs");
const options = require("internal/options");
const { print } = require("internal/process/stdio");

const MEBIBYTE = 2 ** 20;

const tell = (text) => print(2, `glowplug: ${text}\n`);
const inMebibytes = (bytes) => `${(bytes / MEBIBYTE).toFixed(1)} MiB`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A tool may end with another status than 0 by design, as a linter does that finds a fault. */
function train(entry, args, folder) {
  const env = { ...process.env, [native.trainingVariable()]: folder };
  const { error, status, signal } = require("child_process").spawnSync(process.execPath, [entry, ...args], { env, stdio: "inherit" });
  if (error !== undefined) throw error;
  if (signal !== null) throw new Error(`the training was ended by ${signal}`);
  if (status !== 0) tell(`the training ended with the status ${status}. The build goes on with what it had compiled`);
  return check(native.trainedFiles(folder), "open", { path: folder }).filter(fs.existsSync).map((file) => fs.realpathSync(file));
}

const isInstalled = (file) => file.includes("/node_modules/");
const isWithin = (file, folder) => file.startsWith(path.join(folder, "/"));
const folderWithBoth = (folder, file) => (isWithin(file, folder) ? folder : folderWithBoth(path.dirname(folder), file));

/**
 * Training also loads what belongs to its input, such as a linter's configuration. So a file stays out if it lies outside the
 * program, or if the project ignores it. A line that also ignores what the entry imports is about built code, and does not count.
 */
function addTrained(contents, trained, home, imported) {
  const reasonFor = (file) => (isInstalled(file) ? undefined : whyIgnored(file, folderWithBoth(home, file)));
  const forBuiltCode = new Set([undefined, ...imported.map(reasonFor)]);
  const isOwn = (file) => isWithin(file, home) || contents.prefixes.values().some((prefix) => file.startsWith(prefix));
  const left = new Set(trained);
  // Each file may name a folder that more are in.
  for (let count; count !== left.size; ) {
    count = left.size;
    for (const file of left) {
      if (!isOwn(file) || !(contents.files.has(file) || forBuiltCode.has(reasonFor(file)))) continue;
      contents.addModule(file);
      left.delete(file);
    }
  }
}

function choose(entry, trained) {
  const contents = new Contents();
  const folder = packageHolding(path.dirname(entry));
  contents.addModule(entry);
  const imported = [...contents.files].filter((file) => !file.endsWith(".json"));
  if (folder !== undefined) contents.addPackage(folder);
  if (!isInstalled(entry) && trained.length > 0) addTrained(contents, trained, folder ?? path.dirname(entry), imported);
  for (const place of options.allOf("executable-include")) contents.include(place);
  return contents;
}

/** The project's own files are named one by one, since those are the ones that might not be meant to ship. */
function describe({ files, packages, missing }, root, trained) {
  const own = [...files].filter((file) => !isInstalled(file)).map((file) => path.relative(root, file));
  const installed = [...packages].filter(([folder]) => isInstalled(folder)).map(([, name]) => name);
  const unpacked = trained.filter((file) => !files.has(file) && !isInstalled(file)).map((file) => path.relative(root, file));
  const section = (title, items) => (items.length === 0 ? "" : `\n  ${title}: ${[...new Set(items)].sort().join(", ")}`);
  const leftOut = section("not installed, and left out", missing) + section("loaded in training, and left out (see --executable-include)", unpacked);
  return section("own files", own) + section(counted(installed.length, "package"), installed) + leftOut;
}

function buildWith(output, [given, separator, ...args], scratch) {
  const entry = Module._findPath(path.resolve(given), null, true);
  if (!entry) throw new Error(`cannot find ${given}`);
  fs.accessSync(path.dirname(output), fs.constants.W_OK);
  const isTrained = separator !== undefined;
  const trained = isTrained ? train(entry, args, scratch) : [];
  const contents = choose(entry, trained);
  const old = fs.existsSync(output) ? fs.realpathSync(output) : undefined;
  // An earlier build may lie in the package's folder. Any other file of the program would be lost.
  if (old === process.execPath || (contents.files.delete(old) && !isBuiltExecutable(old))) throw new Error(`${output} is one of its inputs, and would be lost`);
  const root = contents.root();
  const [size, imageSize] = native.write(output, [root, entry, [...contents.files], [...contents.links]], isTrained ? scratch : undefined);
  const code = isTrained ? `${inMebibytes(imageSize)} of compiled code` : "no compiled code (add -- and arguments to train it with)";
  tell(`wrote ${output}: ${inMebibytes(size)}, ${counted(contents.files.size, "file")}, ${code}${describe(contents, root, trained)}`);
}

function build() {
  const scratch = fs.mkdtempSync(path.join(require("os").tmpdir(), "glowplug-training-"));
  let failure;
  try {
    buildWith(path.resolve(options.valueOf("build-executable")), process.argv.slice(1), scratch);
  } catch (error) {
    failure = error;
  }
  fs.rmSync(scratch, { recursive: true, force: true });
  if (failure !== undefined) refuse(`cannot build the executable: ${failure.message}`, 1);
}

module.exports = { build };
