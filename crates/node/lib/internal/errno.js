// The system's error numbers. They are read on first use, since a snapshot may have been built on another system.

const { once } = require("internal/lazy");

/** Where Node's wording is not the system's. Programs match on these. */
const DESCRIPTIONS = {
  EBADF: "bad file descriptor",
  EBUSY: "resource busy or locked",
  EAGAIN: "resource temporarily unavailable",
  EADDRNOTAVAIL: "address not available",
  EEXIST: "file already exists",
  EIO: "i/o error",
  EISDIR: "illegal operation on a directory",
  ELOOP: "too many symbolic links encountered",
  ENAMETOOLONG: "name too long",
  ENOTCONN: "socket is not connected",
  ENOTTY: "inappropriate ioctl for device",
  ESPIPE: "invalid seek",
  EXDEV: "cross-device link not permitted",
  EAFNOSUPPORT: "address family not supported",
  EALREADY: "connection already in progress",
  EFAULT: "bad address in system call argument",
  EHOSTUNREACH: "host is unreachable",
  EISCONN: "socket is already connected",
  ENOMEM: "not enough memory",
  ENOTSUP: "operation not supported on socket",
  ERANGE: "result too large",
  ETXTBSY: "text file is busy",
};

/** Those that Node numbers itself, the same on every system. */
const OTHER_ERRORS = new Map([
  [-3001, ["EAI_AGAIN", "temporary failure"]],
  [-3004, ["EAI_FAIL", "permanent failure"]],
  [-3007, ["EAI_NODATA", "no address"]],
  [-3008, ["EAI_NONAME", "unknown node or service"]],
  [-4094, ["UNKNOWN", "unknown error"]],
  [-4095, ["EOF", "end of file"]],
]);

/** From each negated number to its name and description. */
const table = once(() => {
  // Linux has two names for one of its numbers.
  const rows = binding("process").errorNames().map(([number, name, text]) => [number, name === "EOPNOTSUPP" ? "ENOTSUP" : name, text]);
  return new Map(rows.map(([number, name, text]) => [-number, [name, DESCRIPTIONS[name] ?? text.toLowerCase()]]));
});

const numbers = once(() => Object.fromEntries([...table()].map(([errno, [name]]) => [name, errno])));

module.exports = {
  OTHER_ERRORS,
  table,
  describe: (errno) => table().get(errno) ?? ["UNKNOWN", "unknown error"],
  /** The negated number of a name such as "EAGAIN". */
  errnoOf: (name) => numbers()[name],
};
