// Telling an executable that Glowplug has built from any other file.

const fs = require("fs");
const { Buffer } = require("buffer");

const ELF_MAGIC = "\x7fELF";
/** `cli/src/executable.rs` gives the payload's section this name. The names of sections lie within `TAIL_SIZE` bytes of the end. */
const SECTION_NAME = ".glowplug\0";
const TAIL_SIZE = 16 * 1024;

/** @param {string} file */
function isBuiltExecutable(file) {
  const fd = fs.openSync(file);
  const read = (position, length) => {
    const bytes = Buffer.alloc(length);
    return bytes.toString("latin1", 0, fs.readSync(fd, bytes, 0, length, position));
  };
  try {
    return read(0, ELF_MAGIC.length) === ELF_MAGIC && read(Math.max(fs.fstatSync(fd).size - TAIL_SIZE, 0), TAIL_SIZE).includes(SECTION_NAME);
  } finally {
    fs.closeSync(fd);
  }
}

module.exports = { isBuiltExecutable };
