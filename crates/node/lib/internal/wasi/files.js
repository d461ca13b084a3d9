// WASI's calls on descriptors and paths. Each takes the memory first. One that returns has succeeded.

const native = binding("fs");
const fs = require("fs");
const { Buffer } = require("buffer");
const { check } = require("internal/errors");
const { FILE_TYPE, fail, fileTypeOf, rightsOf } = require("internal/wasi/abi");
const { pathOf } = require("internal/wasi/descriptors");

const FOLLOW_LINKS = 1;
const [APPEND, NONBLOCK] = [1, 4];
const [CREATE, TRUNCATE] = [1, 8];
/** The host's flags for each bit of a descriptor's, and of those for opening. */
const DESCRIPTOR_FLAGS = ["O_APPEND", "O_DSYNC", "O_NONBLOCK", "O_SYNC", "O_SYNC"];
const OPENING_FLAGS = ["O_CREAT", "O_DIRECTORY", "O_EXCL", "O_TRUNC"];
const ENTRY_HEADER_SIZE = 24;
const [FROM_HERE, FROM_END] = [1, 2];

const hostFlags = (names, bits) => names.reduce((flags, name, bit) => (bits & (1 << bit) ? flags | fs.constants[name] : flags), 0);
const toPosition = (position) => (position >= 0 && position <= Number.MAX_SAFE_INTEGER ? Number(position) : fail("EINVAL"));
/** The host keeps each position, so that of a standard stream is shared with all else that uses it. */
const seek = (fd, distance, whence) => (Number.isSafeInteger(distance) ? check(native.seek(fd, distance, whence), "lseek") : fail("EINVAL"));

/** By descriptor. Other processes share the standard streams, and expect them to block. */
const RESTORE_BLOCKING = [0, 1, 2].map((fd) => () => binding("handle").setNonBlocking(fd, false));

function setNonBlocking(fd, isOn) {
  check(binding("handle").setNonBlocking(fd, isOn), "ioctl");
  if (fd in RESTORE_BLOCKING) require("internal/process/exit").atExit(RESTORE_BLOCKING[fd]);
}

function putStats(memory, start, stats) {
  memory.setLongs(start, stats.dev, stats.ino, fileTypeOf(stats), stats.nlink, stats.size, stats.atimeNs, stats.mtimeNs, stats.ctimeNs);
}

/** Gives two times in seconds. `flags` has two bits for each: that it is given, and that it is now. */
function chooseTimes(stats, times, flags) {
  return [stats.atimeMs, stats.mtimeMs].map((old, index) => {
    const choice = (flags >> (2 * index)) & 3;
    return [old / 1e3, Number(times[index]) / 1e9, Date.now() / 1e3][choice] ?? fail("EINVAL");
  });
}

/** Each is an entry as the program reads it, with the cookie of the next. */
function listFolder(folder) {
  const names = [".", "..", ...fs.readdirSync(pathOf(folder), "latin1")];
  // What is above the folder is not the program's to see.
  const statsOf = (name) => fs.lstatSync(pathOf({ root: folder.root, names: [...folder.names, name === ".." ? "." : name] }), { bigint: true, throwIfNoEntry: false });
  return names.map((name) => [name, statsOf(name)]).filter(([, stats]) => stats !== undefined).map(([name, stats], index) => {
    const entry = Buffer.concat([Buffer.alloc(ENTRY_HEADER_SIZE), Buffer.from(name, "latin1")]);
    entry.writeBigUInt64LE(BigInt(index + 1), 0);
    entry.writeBigUInt64LE(stats.ino, 8);
    entry.writeUInt32LE(name.length, 16);
    entry[20] = fileTypeOf(stats);
    return entry;
  });
}

/** @param {import("./descriptors").Descriptors} descriptors */
function onDescriptors(descriptors) {
  const hostOf = (number, right) => descriptors.get(number, right).fd;
  const givenName = (number) => Buffer.from(descriptors.get(number).givenAs ?? fail("EBADF"));
  const moving = (right, move) => (memory, number, vectors, count, result) => {
    const descriptor = descriptors.get(number, right);
    if (right === "fd_write" && descriptor.flags & APPEND && descriptor.type === FILE_TYPE.file) seek(descriptor.fd, 0, FROM_END);
    memory.setWord(result, move(descriptor.fd, memory.vectors(vectors, count), null));
  };
  const movingAt = (right, move) => (memory, number, vectors, count, position, result) => {
    memory.setWord(result, move(descriptors.get(number, right, "fd_seek").fd, memory.vectors(vectors, count), toPosition(position)));
  };
  return {
    fd_advise: (_, number) => void hostOf(number, "fd_advise"),
    fd_allocate(_, number, start, length) {
      const [fd, end] = [hostOf(number, "fd_allocate"), toPosition(start + length)];
      if (end > fs.fstatSync(fd).size) fs.ftruncateSync(fd, end);
    },
    fd_close: (_, number) => descriptors.close(number),
    fd_datasync: (_, number) => fs.fdatasyncSync(hostOf(number, "fd_datasync")),
    fd_fdstat_get(memory, number, result) {
      const { type, flags, rights, inherited } = descriptors.get(number);
      memory.setLongs(result, type | (flags << 16), rights, inherited);
    },
    fd_fdstat_set_flags(_, number, flags) {
      const descriptor = descriptors.get(number, "fd_fdstat_set_flags");
      const changed = flags ^ descriptor.flags;
      if (changed & ~(APPEND | NONBLOCK) || changed & descriptor.flags & APPEND) fail("ENOTSUP");
      if (changed & NONBLOCK) setNonBlocking(descriptor.fd, (flags & NONBLOCK) !== 0);
      descriptor.flags = flags;
    },
    fd_fdstat_set_rights(_, number, ...wanted) {
      const [descriptor, rights, inherited] = [descriptors.get(number), ...wanted.map(Number)];
      if (rights & ~descriptor.rights || inherited & ~descriptor.inherited) fail("ENOTCAPABLE");
      Object.assign(descriptor, { rights, inherited });
    },
    fd_filestat_get: (memory, number, result) => putStats(memory, result, fs.fstatSync(hostOf(number, "fd_filestat_get"), { bigint: true })),
    fd_filestat_set_size: (_, number, size) => fs.ftruncateSync(hostOf(number, "fd_filestat_set_size"), toPosition(size)),
    fd_filestat_set_times(_, number, accessed, modified, flags) {
      const fd = hostOf(number, "fd_filestat_set_times");
      fs.futimesSync(fd, ...chooseTimes(fs.fstatSync(fd), [accessed, modified], flags));
    },
    fd_pread: movingAt("fd_read", fs.readvSync),
    fd_prestat_dir_name(memory, number, start, length) {
      if (givenName(number).copy(memory.bytes(start, length)) < givenName(number).length) fail("ENOBUFS");
    },
    fd_prestat_get: (memory, number, result) => memory.setLongs(result, givenName(number).length * 2 ** 32),
    fd_pwrite: movingAt("fd_write", fs.writevSync),
    fd_read: moving("fd_read", fs.readvSync),
    fd_readdir(memory, number, start, length, cookie, result) {
      const [descriptor, room] = [descriptors.get(number, "fd_readdir"), memory.bytes(start, length)];
      // The list is kept, so that a program which deletes as it reads misses nothing.
      if (cookie === 0n || descriptor.entries === undefined) descriptor.entries = listFolder(descriptors.find(number, "fd_readdir", ".", true));
      let used = 0;
      for (let index = toPosition(cookie); index < descriptor.entries.length && used < length; index++) used += descriptor.entries[index].copy(room, used);
      memory.setWord(result, used);
    },
    fd_renumber: (_, from, to) => descriptors.renumber(from, to),
    fd_seek(memory, number, distance, whence, result) {
      const fd = hostOf(number, distance === 0n && whence === FROM_HERE ? "fd_tell" : "fd_seek");
      memory.bytes(result, 8);
      memory.setLongs(result, seek(fd, Number(distance), whence));
    },
    fd_sync: (_, number) => fs.fsyncSync(hostOf(number, "fd_sync")),
    fd_tell: (memory, number, result) => memory.setLongs(result, seek(hostOf(number, "fd_tell"), 0, FROM_HERE)),
    fd_write: moving("fd_write", fs.writevSync),
  };
}

/** @param {import("./descriptors").Descriptors} descriptors */
function onPaths(descriptors) {
  const find = (memory, right, number, start, length, lookup = 0) => {
    return pathOf(descriptors.find(number, right, memory.path(start, length), (lookup & FOLLOW_LINKS) !== 0));
  };
  /** For a call that changes a folder's entry, which neither `.` nor `..` is. It never follows the last name. */
  const entry = (memory, right, number, start, length) => {
    const given = memory.path(start, length);
    const bare = given.replace(/(?<=[^/])\/+$/, "");
    const path = pathOf(descriptors.find(number, right, bare, false));
    if (/(?:^|\/)\.\.?$/.test(bare)) fail(right === "path_create_directory" ? "EEXIST" : "EINVAL");
    if (bare !== given && fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) fail("ENOTDIR");
    return path;
  };
  return {
    path_create_directory: (memory, ...path) => void fs.mkdirSync(entry(memory, "path_create_directory", ...path)),
    path_filestat_get(memory, number, lookup, start, length, result) {
      putStats(memory, result, fs.lstatSync(find(memory, "path_filestat_get", number, start, length, lookup), { bigint: true }));
    },
    path_filestat_set_times(memory, number, lookup, start, length, accessed, modified, flags) {
      const path = find(memory, "path_filestat_set_times", number, start, length, lookup);
      fs.lutimesSync(path, ...chooseTimes(fs.lstatSync(path), [accessed, modified], flags));
    },
    path_link(memory, number, lookup, start, length, ...target) {
      fs.linkSync(find(memory, "path_link_source", number, start, length, lookup), entry(memory, "path_link_target", ...target));
    },
    path_open(memory, number, lookup, start, length, opening, wanted, wantedForChildren, flags, result) {
      const { inherited } = descriptors.get(number, ...(opening & CREATE ? ["path_create_file"] : []), ...(opening & TRUNCATE ? ["path_filestat_set_size"] : []));
      const place = descriptors.find(number, "path_open", memory.path(start, length), (lookup & FOLLOW_LINKS) !== 0);
      const [rights, forChildren] = [wanted, wantedForChildren].map((bits) => Number(BigInt.asUintN(32, bits)) & inherited);
      const { O_NOFOLLOW, O_RDONLY, O_RDWR, O_WRONLY } = fs.constants;
      const access = rights & rightsOf("fd_write") ? (rights & rightsOf("fd_read") ? O_RDWR : O_WRONLY) : O_RDONLY;
      memory.bytes(result, 4);
      if (opening & CREATE && memory.path(start, length).endsWith("/")) fail("EISDIR");
      const fd = fs.openSync(pathOf(place), access | O_NOFOLLOW | hostFlags(OPENING_FLAGS, opening) | hostFlags(DESCRIPTOR_FLAGS, flags));
      const type = fileTypeOf(fs.fstatSync(fd));
      memory.setWord(result, descriptors.add({ fd, type, rights, inherited: forChildren, flags, place: type === FILE_TYPE.directory ? place : undefined }));
    },
    path_readlink(memory, number, start, length, room, size, result) {
      memory.setWord(result, fs.readlinkSync(find(memory, "path_readlink", number, start, length), "buffer").copy(memory.bytes(room, size)));
    },
    path_remove_directory: (memory, ...path) => fs.rmdirSync(entry(memory, "path_remove_directory", ...path)),
    path_rename(memory, number, start, length, ...target) {
      fs.renameSync(entry(memory, "path_rename_source", number, start, length), entry(memory, "path_rename_target", ...target));
    },
    path_symlink(memory, start, length, ...path) {
      const target = memory.path(start, length);
      fs.symlinkSync(target.startsWith("/") ? fail("EPERM") : Buffer.from(target, "latin1"), entry(memory, "path_symlink", ...path));
    },
    path_unlink_file: (memory, ...path) => fs.unlinkSync(entry(memory, "path_unlink_file", ...path)),
  };
}

module.exports = (descriptors) => ({ ...onDescriptors(descriptors), ...onPaths(descriptors) });
