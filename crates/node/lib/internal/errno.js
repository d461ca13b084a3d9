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
};

/** From each negated number to its name and description. */
const table = once(() => {
  const rows = binding("process").errorNames();
  return new Map(rows.map(([number, name, text]) => [-number, [name, DESCRIPTIONS[name] ?? text.toLowerCase()]]));
});

const numbers = once(() => Object.fromEntries([...table()].map(([errno, [name]]) => [name, errno])));

module.exports = {
  table,
  describe: (errno) => table().get(errno) ?? ["UNKNOWN", "unknown error"],
  /** The negated number of a name such as "EAGAIN". */
  errnoOf: (name) => numbers()[name],
};
