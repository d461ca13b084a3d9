// Stats, StatFs and Dirent.

const constants = require("internal/fs/constants");

const TYPE = Symbol("type");
const TIMES = ["atime", "mtime", "ctime", "birthtime"];
/** Each test, with its bits of a mode. The order is that of the `UV_DIRENT_` numbers, from 1. */
const TESTS = Object.entries({ File: "REG", Directory: "DIR", SymbolicLink: "LNK", FIFO: "IFO", Socket: "SOCK", CharacterDevice: "CHR", BlockDevice: "BLK" })
  .map(([test, name]) => [`is${test}`, constants[`S_IF${name}`]]);

function Stats(dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs) {
  this.dev = dev;
  this.mode = mode;
  this.nlink = nlink;
  this.uid = uid;
  this.gid = gid;
  this.rdev = rdev;
  this.blksize = blksize;
  this.ino = ino;
  this.size = size;
  this.blocks = blocks;
  this.atimeMs = atimeMs;
  this.mtimeMs = mtimeMs;
  this.ctimeMs = ctimeMs;
  this.birthtimeMs = birthtimeMs;
}

function BigIntStats(fields) {
  const big = fields.map(BigInt);
  const nanoseconds = [11, 13, 15, 17].map((at) => big[at] * 1_000_000_000n + big[at + 1]);
  Stats.call(this, ...big.slice(0, 7), (big[7] << 32n) | big[8], big[9], big[10], ...nanoseconds.map((time) => time / 1_000_000n));
  TIMES.forEach((name, index) => (this[`${name}Ns`] = nanoseconds[index]));
}

class Dirent {
  constructor(name, type, parentPath) {
    this.name = name;
    this.parentPath = parentPath;
    this[TYPE] = type;
  }
}

TESTS.forEach(([test, bits], index) => {
  Stats.prototype[test] = BigIntStats.prototype[test] = function () {
    return (Number(this.mode) & constants.S_IFMT) === bits;
  };
  Object.defineProperty(Dirent.prototype, test, { value() { return this[TYPE] === index + 1; }, writable: true, configurable: true });
});

/** Few callers read the dates and instants, so each is made on first use. */
function defineLazyTime(key, make) {
  const accessor = {
    get() {
      return (this[key] = make(this));
    },
    set(value) {
      Reflect.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
    },
    enumerable: true,
    configurable: true,
  };
  for (const { prototype } of [Stats, BigIntStats]) Object.defineProperty(prototype, key, accessor);
}

/** Only `BigIntStats` keeps the nanoseconds. A number of milliseconds is good to about a microsecond. */
function nanosecondsOf(stats, name) {
  const time = stats[`${name}Ms`];
  return stats[`${name}Ns`] ?? BigInt(Math.floor(time)) * 1_000_000n + BigInt(Math.round((time - Math.floor(time)) * 1e6));
}

for (const name of TIMES) {
  defineLazyTime(name, (stats) => new Date(Math.round(Number(stats[`${name}Ms`]))));
  defineLazyTime(`${name}Instant`, (stats) => new Temporal.Instant(nanosecondsOf(stats, name)));
}

const milliseconds = (fields, at) => fields[at] * 1e3 + fields[at + 1] / 1e6;

/** From what the `stat` bindings give. */
function toStats(fields, isBig) {
  if (isBig) return new BigIntStats(fields);
  return new Stats(
    fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], fields[6], fields[7] * 2 ** 32 + fields[8], fields[9], fields[10],
    milliseconds(fields, 11), milliseconds(fields, 13), milliseconds(fields, 15), milliseconds(fields, 17),
  );
}

class StatFs {
  constructor(fields, isBig) {
    const values = fields.map(isBig ? BigInt : Number);
    ["type", "bsize", "frsize", "blocks", "bfree", "bavail", "files", "ffree"].forEach((name, index) => (this[name] = values[index]));
  }
}

/** The `UV_DIRENT_` number for what the `stat` bindings give. */
const typeOf = ([, mode]) => TESTS.findIndex(([, bits]) => (mode & constants.S_IFMT) === bits) + 1;

module.exports = { Dirent, StatFs, Stats, toStats, typeOf };
