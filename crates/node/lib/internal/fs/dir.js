// `fs.Dir`. The entries are read when it is opened.

const { codedError, validate } = require("internal/errors");
const { MAX_UINT32, optionOr, toOptions, toPath } = require("internal/fs/arguments");
const { readdir } = require("internal/fs/entries");
const { start } = require("internal/fs/forms");

class Dir {
  #path;
  #entries;
  #pendingCount = 0;

  constructor(path, entries) {
    if (entries === undefined) throw codedError(TypeError, "ERR_MISSING_ARGS", 'The "handle" argument must be specified');
    this.#path = path;
    this.#entries = entries.values();
  }

  get path() {
    if (!(#path in this)) throw codedError(TypeError, "ERR_INVALID_THIS", 'Value of "this" must be of type Dir');
    return this.#path;
  }

  #remaining() {
    if (this.#entries === null) throw codedError(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
    return this.#entries;
  }

  #next() {
    return this.#remaining().next().value ?? null;
  }

  #close() {
    this.#remaining();
    this.#entries = null;
  }

  #checkIdle() {
    this.#remaining();
    if (this.#pendingCount === 0) return;
    throw codedError(Error, "ERR_DIR_CONCURRENT_OPERATION", "Cannot do synchronous work on directory handle with concurrent asynchronous operations");
  }

  /** Gives a promise if there is no callback. */
  #later(operation, callback) {
    if (callback === undefined) {
      return new Promise((resolve, reject) => this.#later(operation, (error, entry) => (error ? reject(error) : resolve(entry))));
    }
    validate.function(callback, "callback");
    this.#pendingCount++;
    start(operation, [], (...outcome) => {
      this.#pendingCount--;
      callback(...outcome);
    });
  }

  readSync() {
    this.#checkIdle();
    return this.#next();
  }

  closeSync() {
    this.#checkIdle();
    this.#close();
  }

  read(callback) {
    return this.#later(() => this.#next(), callback);
  }

  close(callback) {
    return this.#later(() => this.#close(), callback);
  }

  async *[Symbol.asyncIterator]() {
    try {
      for (let entry; (entry = this.#next()); ) yield entry;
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

function* opendir(isAsync, path, given) {
  const options = toOptions(given);
  // It only says how many entries to read at a time, which no caller can tell.
  validate.integer(optionOr(options, "bufferSize", 1), "options.bufferSize", 1, MAX_UINT32);
  return new Dir(toPath(path), yield* readdir(isAsync, path, { ...options, withFileTypes: true }, "opendir"));
}

module.exports = { Dir, opendir };
