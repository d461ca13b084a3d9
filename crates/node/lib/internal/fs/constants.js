// `fs.constants`.

const constants = { __proto__: null, UV_FS_SYMLINK_DIR: 1, UV_FS_SYMLINK_JUNCTION: 2, F_OK: 0, R_OK: 4, W_OK: 2, X_OK: 1 };

// These flags mean something only on Windows.
for (const name of ["FILEMAP", "TEMPORARY", "SHORT_LIVED", "SEQUENTIAL", "RANDOM"]) constants[`UV_FS_O_${name}`] = 0;
for (const [name, value] of binding("fs").constants()) constants[name] = value;
["UNKNOWN", "FILE", "DIR", "LINK", "FIFO", "SOCKET", "CHAR", "BLOCK"].forEach((name, value) => (constants[`UV_DIRENT_${name}`] = value));
for (const [name, bits] of Object.entries({ MT: 15, REG: 8, DIR: 4, CHR: 2, BLK: 6, IFO: 1, LNK: 10, SOCK: 12 })) constants[`S_IF${name}`] = bits << 12;
for (const [who, shift] of [["USR", 6], ["GRP", 3], ["OTH", 0]]) {
  constants[`S_IRWX${who[0]}`] = 7 << shift;
  for (const [letter, bit] of [["R", 4], ["W", 2], ["X", 1]]) constants[`S_I${letter}${who}`] = bit << shift;
}
for (const [name, value] of [["EXCL", 1], ["FICLONE", 2], ["FICLONE_FORCE", 4]]) {
  constants[`UV_FS_COPYFILE_${name}`] = constants[`COPYFILE_${name}`] = value;
}

module.exports = constants;
