// A program's descriptors, and the paths that it can reach through them.
//
// A folder is kept as its names below one that the program was given. Each use walks those again and follows links itself, so
// neither `..` nor a link leads out, whatever the program has renamed meanwhile.

const fs = require("fs");
const { Buffer } = require("buffer");
const { ALL_RIGHTS, FILE_TYPE, fail, fileTypeOf, rightsOf } = require("internal/wasi/abi");

const MOST_LINKS = 32;

/**
 * @typedef {{ root: string, names: string[] }} Place `root` is a folder that was given. The strings have a character for each byte.
 * @typedef {object} Descriptor
 * @property {number} fd The host's.
 * @property {number} type
 * @property {number} rights
 * @property {number} inherited The rights that those opened through it may have.
 * @property {number} flags
 * @property {Place} [place] For a folder.
 * @property {Buffer[]} [entries] For a folder that is being listed.
 * @property {string} [givenAs] For a folder that was given.
 * @property {boolean} [isBorrowed] The host's descriptor stays open.
 */

const pathOf = ({ root, names }) => Buffer.from([root, ...names].join("/"), "latin1");

/** Goes from `start` along `path`, never above `start`. A link at the end is followed only if `followsLast`. */
function walk(start, path, followsLast) {
  const names = [...start.names];
  let [ahead, links] = [path.split("/"), 0];
  if (path.startsWith("/")) fail("ENOTCAPABLE");
  while (ahead.length > 0) {
    const name = ahead.shift();
    if (name === "" || name === ".") continue;
    if (name === "..") {
      if (names.length === start.names.length) fail("ENOTCAPABLE");
      names.pop();
      continue;
    }
    names.push(name);
    if (ahead.length === 0 && !followsLast) break;
    const here = pathOf({ root: start.root, names });
    const stats = fs.lstatSync(here, { throwIfNoEntry: ahead.some((next) => next !== "") });
    if (stats?.isSymbolicLink()) {
      const target = fs.readlinkSync(here, "latin1");
      if (target.startsWith("/")) fail("ENOTCAPABLE");
      if (++links > MOST_LINKS) fail("ELOOP");
      names.pop();
      ahead = [...target.split("/"), ...ahead];
    } else if (ahead.length > 0 && stats?.isDirectory() === false) fail("ENOTDIR");
  }
  return { root: start.root, names };
}

class Descriptors {
  /** @type {(Descriptor | undefined)[]} */
  #all;

  constructor(stdio, preopens) {
    this.#all = stdio.map((fd) => {
      const type = fileTypeOf(fs.fstatSync(fd));
      // A program tells a terminal by its lack of these two rights.
      const rights = type === FILE_TYPE.file ? ALL_RIGHTS : ALL_RIGHTS & ~rightsOf("fd_seek", "fd_tell");
      return { fd, type, rights, inherited: 0, flags: 0, isBorrowed: true };
    });
    for (const [givenAs, folder] of preopens) {
      const place = { root: fs.realpathSync.native(folder, "latin1"), names: [] };
      const fd = fs.openSync(pathOf(place), fs.constants.O_RDONLY | fs.constants.O_DIRECTORY);
      this.add({ fd, type: FILE_TYPE.directory, rights: ALL_RIGHTS, inherited: ALL_RIGHTS, flags: 0, place, givenAs });
    }
  }

  add(descriptor) {
    const number = this.#all.includes(undefined) ? this.#all.indexOf(undefined) : this.#all.length;
    this.#all[number] = descriptor;
    return number;
  }

  /** @returns {Descriptor} */
  get(number, ...rights) {
    const descriptor = this.#all[number] ?? fail("EBADF");
    return rightsOf(...rights) & ~descriptor.rights ? fail("ENOTCAPABLE") : descriptor;
  }

  close(number) {
    const { fd, isBorrowed } = this.get(number);
    this.#all[number] = undefined;
    if (!isBorrowed) fs.closeSync(fd);
  }

  renumber(from, to) {
    const descriptor = this.get(from);
    if (from === to) return;
    this.close(to);
    [this.#all[to], this.#all[from]] = [descriptor, undefined];
  }

  /** @returns {Place} */
  find(number, right, path, followsLast) {
    const { fd, place } = this.get(number, right);
    const { root, names } = place ?? fail("ENOTDIR");
    if (path === "" || path.includes("\0")) fail(path === "" ? "ENOENT" : "EINVAL");
    const folder = walk({ root, names: [] }, names.join("/"), true);
    const [opened, found] = [fs.fstatSync(fd, { bigint: true }), fs.lstatSync(pathOf(folder), { bigint: true })];
    // The folder has been moved, and another has its name.
    if (opened.ino !== found.ino || opened.dev !== found.dev) fail("ENOENT");
    return walk(folder, path, followsLast);
  }
}

module.exports = { Descriptors, pathOf };
