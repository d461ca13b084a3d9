"use strict";
const { calls, each, list, text } = require("../inputs.js");
const [fs, os, timers] = ["fs", "os", "timers/promises"].map((name) => require(`node:${name}`));
const { promisify } = require("node:util");

const scratch = fs.mkdtempSync(`${os.tmpdir()}/functions-`);
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/** Times each operation in its three forms. A row has the arguments, and then perhaps what undoes the operation. */
function inEveryForm(operations) {
  const [plain, promised] = [{}, {}];
  for (const [name, [args, undo]] of Object.entries(operations)) {
    const [sync, withCallback] = [fs[`${name}Sync`], promisify(fs[name])];
    plain[`${name}Sync`] = undo ? () => undo(sync(...args)) : () => sync(...args);
    plain[name] = () => withCallback(...args).then(undo);
    if (name in fs.promises && name !== "open") promised[name] = () => fs.promises[name](...args).then(undo);
  }
  return [plain, promised];
}

exports.fixed = () => {
  const [file, link, other] = ["file", "link", "other"].map((name) => `${scratch}/${name}`);
  const [fd, owner, unlink] = [fs.openSync(file, "w+"), [process.getuid(), process.getgid()], () => fs.unlinkSync(other)];
  fs.symlinkSync(file, link);
  const [plain, promised] = inEveryForm({
    ...each("access stat lstat statfs realpath readlink truncate", () => [[link]]),
    ...each("fstat ftruncate", () => [[fd]]),
    ...each("utimes lutimes", () => [[file, 1, 1]]),
    ...each("chown lchown", () => [[file, ...owner]]),
    ...each("link symlink copyFile cp", () => [[file, other], unlink]),
    chmod: [[file, 0o600]],
    fchmod: [[fd, 0o600]],
    fchown: [[fd, ...owner]],
    futimes: [[fd, 1, 1]],
    rename: [[file, file]],
    rm: [[other, { force: true }]],
    mkdir: [[other], () => fs.rmdirSync(other)],
    mkdtemp: [[other], (made) => fs.rmdirSync(made)],
    open: [[file, "r"], (opened) => fs.closeSync(opened)],
    opendir: [[scratch], (directory) => directory.closeSync()],
  });
  return {
    "node:fs": { ...plain, existsSync: () => fs.existsSync(other) },
    "node:fs/promises": { ...promised, open: async () => (await fs.promises.open(file)).close() },
    "node:os": calls("arch availableParallelism cpus endianness freemem getPriority homedir hostname loadavg machine networkInterfaces " +
      "platform release tmpdir totalmem type uptime userInfo version", "os.NAME()", { os }),
    process: {
      ...calls("cpuUsage cwd getegid geteuid getgid getgroups getuid hrtime memoryUsage resourceUsage umask uptime availableMemory " +
        "constrainedMemory getActiveResourcesInfo", "process.NAME()"),
      "hrtime as a BigInt": () => process.hrtime.bigint(),
      env: () => process.env.PATH,
      "env copied": () => ({ ...process.env }),
      getBuiltinModule: () => process.getBuiltinModule("fs"),
      nextTick: () => new Promise((resolve) => process.nextTick(resolve)),
    },
    globalThis: {
      ...calls("setImmediate queueMicrotask", "new Promise((resolve) => NAME(resolve))"),
      ...calls("setTimeout setInterval", "clearTimeout(NAME(() => {}, 1000))"),
      ...calls("clearTimeout clearInterval", "NAME(setTimeout(() => {}, 1000 + (i & 255)))"),
      clearImmediate: () => clearImmediate(setImmediate(() => {})),
    },
    "node:timers/promises": { setImmediate: () => timers.setImmediate(), setTimeout: () => timers.setTimeout(1) },
  };
};

exports.sized = (n) => {
  const [file, folder, s] = [`${scratch}/file${n}`, `${scratch}/folder${n}`, text(n)];
  const [bytes, fd] = [Buffer.from(s), fs.openSync(file, "w+")];
  fs.writeSync(fd, bytes);
  fs.mkdirSync(folder);
  list(n / 10, (i) => fs.writeFileSync(`${folder}/${i}.js`, ""));
  const [plain, promised] = inEveryForm({
    ...each("read write", () => [[fd, bytes, 0, n, 0]]),
    ...each("readv writev", () => [[fd, [bytes], 0]]),
    readFile: [[file, "utf8"]],
    writeFile: [[file, s, { flag: "r+" }]],
    appendFile: [[file, s], () => fs.ftruncateSync(fd, n)],
    readdir: [[folder]],
  });
  return {
    "node:fs": {
      ...plain,
      "readFileSync as bytes": () => fs.readFileSync(file),
      "readdirSync with types": () => fs.readdirSync(folder, { withFileTypes: true }),
      globSync: () => fs.globSync("*.js", { cwd: folder }),
      createReadStream: () => fs.createReadStream(file).toArray(),
      createWriteStream: () => new Promise((resolve) => fs.createWriteStream(file, { flags: "r+" }).end(s).on("close", resolve)),
    },
    "node:fs/promises": promised,
  };
};
