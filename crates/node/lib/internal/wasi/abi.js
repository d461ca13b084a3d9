// The numbers of WASI's first preview, and the program's memory.
// <https://github.com/WebAssembly/WASI/blob/wasi-0.1/preview1/docs.md>

const { Buffer } = require("buffer");

/** Each name's number is its place. */
const ERRORS = `SUCCESS 2BIG ACCES ADDRINUSE ADDRNOTAVAIL AFNOSUPPORT AGAIN ALREADY BADF BADMSG BUSY CANCELED CHILD CONNABORTED
  CONNREFUSED CONNRESET DEADLK DESTADDRREQ DOM DQUOT EXIST FAULT FBIG HOSTUNREACH IDRM ILSEQ INPROGRESS INTR INVAL IO ISCONN ISDIR
  LOOP MFILE MLINK MSGSIZE MULTIHOP NAMETOOLONG NETDOWN NETRESET NETUNREACH NFILE NOBUFS NODEV NOENT NOEXEC NOLCK NOLINK NOMEM NOMSG
  NOPROTOOPT NOSPC NOSYS NOTCONN NOTDIR NOTEMPTY NOTRECOVERABLE NOTSOCK NOTSUP NOTTY NXIO OVERFLOW OWNERDEAD PERM PIPE PROTO
  PROTONOSUPPORT PROTOTYPE RANGE ROFS SPIPE SRCH STALE TIMEDOUT TXTBSY XDEV NOTCAPABLE`.split(/\s+/).map((name) => `E${name}`);

/** Each name's bit is its place. */
const RIGHTS = `fd_datasync fd_read fd_seek fd_fdstat_set_flags fd_sync fd_tell fd_write fd_advise fd_allocate path_create_directory
  path_create_file path_link_source path_link_target path_open fd_readdir path_readlink path_rename_source path_rename_target
  path_filestat_get path_filestat_set_size path_filestat_set_times fd_filestat_get fd_filestat_set_size fd_filestat_set_times
  path_symlink path_remove_directory path_unlink_file poll_fd_readwrite sock_shutdown sock_accept`.split(/\s+/);

const rightsOf = (...names) => names.reduce((bits, name) => bits | (1 << RIGHTS.indexOf(name)), 0);

const FILE_TYPE = { unknown: 0, block: 1, character: 2, directory: 3, file: 4, stream: 6, link: 7 };

/** `entry` is a `Stats` or a `Dirent`. */
function fileTypeOf(entry) {
  if (entry.isFile()) return FILE_TYPE.file;
  if (entry.isDirectory()) return FILE_TYPE.directory;
  if (entry.isSymbolicLink()) return FILE_TYPE.link;
  if (entry.isCharacterDevice()) return FILE_TYPE.character;
  if (entry.isBlockDevice()) return FILE_TYPE.block;
  return entry.isSocket() || entry.isFIFO() ? FILE_TYPE.stream : FILE_TYPE.unknown;
}

/** Ends a call with an error's number. */
function fail(code) {
  throw { code };
}

/** Gives zero, or the number of the system's error. */
function attempt(work) {
  try {
    work();
    return 0;
  } catch (error) {
    if (!ERRORS.includes(error?.code) && error?.syscall === undefined) throw error;
    return ERRORS.indexOf(ERRORS.includes(error.code) ? error.code : "EIO");
  }
}

/** A memory as it is during one call, in which it cannot grow. Nothing reaches outside it. */
class Memory {
  constructor(buffer) {
    this.buffer = buffer;
  }

  bytes(start, length) {
    if (start + length > this.buffer.byteLength) fail("EOVERFLOW");
    return Buffer.from(this.buffer, start, length);
  }

  /** A path need not be UTF-8, so it is kept with a character for each byte. */
  path(start, length) {
    return this.bytes(start, length).toString("latin1");
  }

  word(start) {
    return this.bytes(start, 4).readUInt32LE();
  }

  setWord(start, value) {
    this.bytes(start, 4).writeUInt32LE(value);
  }

  /** Writes 64-bit numbers one after another. */
  setLongs(start, ...values) {
    const bytes = this.bytes(start, 8 * values.length);
    values.forEach((value, index) => bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)), 8 * index));
  }

  /** For an array of starts and lengths. */
  vectors(start, count) {
    this.bytes(start, 8 * count);
    return Array.from({ length: count }, (_, index) => this.bytes(this.word(start + 8 * index), this.word(start + 8 * index + 4)));
  }
}

module.exports = { ALL_RIGHTS: 2 ** RIGHTS.length - 1, FILE_TYPE, Memory, attempt, fail, fileTypeOf, rightsOf };
