// `fs.Dir`. The entries are read when it is opened.

const { codedError } = require("internal/errors");
const { toOptions, toPath } = require("internal/fs/arguments");
const { readdir } = require("internal/fs/entries");
const { callbackForm, promiseForm } = require("internal/fs/forms");

const later = (operation, callback) => (callback === undefined ? promiseForm("", operation)() : callbackForm("", operation)(callback));

class Dir {
  #path;
  #entries;

  constructor(path, entries) {
    this.#path = path;
    this.#entries = entries.values();
  }

  get path() {
    return this.#path;
  }

  #remaining() {
    if (this.#entries === null) throw codedError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }

  readSync() {
    return this.#remaining().next().value ?? null;
  }

  closeSync() {
    this.#remaining();
    this.#entries = null;
  }

  read(callback) {
    return later(() => this.readSync(), callback);
  }

  close(callback) {
    return later(() => this.closeSync(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.readSync()); ) yield entry;
    } finally {
      this.#entries = null;
    }
  }

  entries() {
    return this[Symbol.asyncIterator]();
  }

  [Symbol.dispose]() {
    this.#entries = null;
  }

  async [Symbol.asyncDispose]() {
    this.#entries = null;
  }
}

const opendir = (path, options) => new Dir(toPath(path), readdir(path, { ...toOptions(options), withFileTypes: true }, "opendir"));

module.exports = { Dir, opendir };
