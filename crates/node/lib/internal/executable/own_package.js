// What goes into an executable of a package that is not installed. Its folder is someone's workplace, and may hold anything.
//
// A list of `files` says what the program is. With no such list, a file is taken only if the program names it: as an entry point
// in `package.json`, or by a path that a module makes from its own location.

const native = binding("executable");
const fs = require("fs");
const path = require("path");
const { Buffer } = require("buffer");
const { publishedFiles } = require("internal/executable/published");
const { readText } = require("internal/modules/files");

const ELF_MAGIC = "\x7fELF";
/** `cli/src/executable.rs` gives the payload's section this name. The names of sections lie within `TAIL_SIZE` bytes of the end. */
const SECTION_NAME = ".glowplug\0";
const TAIL_SIZE = 16 * 1024;
/** Loaders of addons search for them, so no path names one. Licences must travel with the code. */
const NEEDS_NO_NAMING = /\.node$|^(?:package\.json|(?:licen[cs]e|copying|notice)(?:\.[^/]*)?)$/i;
const SCRIPT = /\.[cm]?[jt]s$/;

/** Whether Glowplug has built it. */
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

const stringsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn));

class OwnPackage {
  /** @type {Set<string>} What `npm pack` would take, and has not been taken yet. */
  left;
  #folder;
  #manifest;

  constructor(folder, manifest) {
    [this.#folder, this.#manifest] = [folder, manifest];
    this.left = new Set(publishedFiles(folder, manifest));
  }

  #take(isWanted) {
    const wanted = [...this.left].filter(isWanted);
    for (const file of wanted) this.left.delete(file);
    return wanted.filter((file) => !isBuiltExecutable(file));
  }

  /** The files that go in whatever the program does. */
  takeListed() {
    return this.#take((file) => Array.isArray(this.#manifest.files) || NEEDS_NO_NAMING.test(path.relative(this.#folder, file)));
  }

  takeEntryPoints() {
    const { main = "index", bin, exports, imports } = this.#manifest;
    const mains = stringsIn(main).flatMap((name) => ["", ".js", ".json", "/index.js"].map((end) => name + end));
    // A pattern for the package's root would take all that lies there.
    const targets = stringsIn([exports, imports]).filter((target) => target.startsWith("./") && target !== "./*");
    const patterns = [...mains, ...stringsIn(bin), ...targets].map((name) => path.join(this.#folder, name).split("*"));
    return this.#take((file) => patterns.some(([start, ...rest]) => (rest.length === 0 ? file === start : file.startsWith(start) && file.endsWith(rest.at(-1)))));
  }

  /** The files whose paths a module makes. Its own folder and those above it are only where its paths start, and name nothing. */
  takeNamedBy(module) {
    if (this.left.size === 0 || !module.startsWith(`${this.#folder}/`)) return [];
    const starts = new Set();
    for (const [text, isPrefix] of native.scanPlaces(readText(module), module)) {
      const place = path.normalize(text);
      const start = isPrefix ? place : path.join(place, "/");
      if (!module.startsWith(start)) starts.add(start);
    }
    return this.#take((file) => starts.values().some((start) => `${file}/`.startsWith(start)));
  }
}

module.exports = { OwnPackage, isBuiltExecutable, isScript: (file) => SCRIPT.test(file) };
