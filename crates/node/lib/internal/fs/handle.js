// `FileHandle`, and the promise forms of the operations that it shares with `fs/promises`.

const { cloneError, defineCloning } = require("internal/clone/clone");
const EventEmitter = require("internal/emitter");
const { codedError, validate } = require("internal/errors");
const { Pieces, withReadBuffer } = require("internal/fs/contents");
const { promiseForm } = require("internal/fs/forms");
const operations = require("internal/fs/operations");

const promised = Object.fromEntries(Object.entries(operations).map(([name, operation]) => [name, promiseForm(name, operation)]));

for (const name of ["writeFile", "appendFile"]) {
  const write = promised[name];
  promised[name] = (file, data, options) => {
    const isIterable = typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);
    return write(file, isIterable ? new Pieces(data) : data, options);
  };
}

/** Closes the descriptor of a handle that is collected while it is open. As in Node, that is an error of the program's. */
const abandoned = new FinalizationRegistry(({ fd, path }) => {
  binding("fs").close(fd);
  const message = `A FileHandle object was closed during garbage collection. Please close FileHandle objects explicitly. File descriptor: ${fd} (${path})`;
  // Throwing from here would leave the other abandoned handles open until the next collection.
  require("internal/ticks").queueMicrotask(() => {
    throw codedError(Error, "ERR_INVALID_STATE", message);
  });
});

const WEB_CHUNK_SIZE = 16 * 1024;

/** The handles that a file stream is using. */
const streamed = new WeakSet();

/** Runs an operation on a handle's descriptor. */
let use;

class FileHandle extends EventEmitter {
  #fd;
  #pending = new Set();
  #closing;
  #isTransferred = false;
  #hasWebStream = false;

  static {
    use = async (handle, name, args) => {
      if (handle.#fd === -1) throw Object.assign(new Error(handle.#isTransferred ? "The FileHandle has been transferred" : "file closed"), { code: "EBADF", syscall: name });
      const outcome = promised[name](handle.#fd, ...args);
      handle.#pending.add(outcome);
      return outcome.finally(() => handle.#pending.delete(outcome));
    };
  }

  static {
    // While it is on its way, the end of neither thread closes it.
    defineCloning(FileHandle, {
      file: "internal/fs/handle",
      check(handle) {
        if (handle.#fd === -1 || handle.#pending.size > 0 || handle.#hasWebStream || streamed.has(handle)) throw cloneError("Cannot transfer FileHandle while in use");
      },
      describe: (handle) => handle.#fd,
      commit(handle, fd) {
        handle.#fd = -1;
        handle.#isTransferred = true;
        abandoned.unregister(handle);
        binding("workers").setOwnership(fd, false);
      },
      revive: (fd) => (binding("workers").setOwnership(fd, true), new FileHandle(fd)),
    });
  }

  constructor(fd, path) {
    super();
    this.#fd = fd;
    abandoned.register(this, { fd, path }, this);
  }

  get fd() {
    return this.#fd;
  }

  close() {
    if (this.#fd === -1) return this.#closing ?? Promise.resolve();
    const fd = this.#fd;
    this.#fd = -1;
    abandoned.unregister(this);
    this.#closing = Promise.allSettled(this.#pending).then(() => promised.close(fd));
    this.emit("close");
    return this.#closing;
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  async read(...given) {
    const args = withReadBuffer(given);
    return { __proto__: null, bytesRead: await use(this, "read", args), buffer: args[0] };
  }

  async readv(buffers, position) {
    return { __proto__: null, bytesRead: await use(this, "readv", [buffers, position]), buffers };
  }

  async write(...args) {
    return { __proto__: null, bytesWritten: await use(this, "write", args), buffer: args[0] };
  }

  async writev(buffers, position) {
    return { __proto__: null, bytesWritten: await use(this, "writev", [buffers, position]), buffers };
  }

  createReadStream(options) {
    return require("fs").createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return require("fs").createWriteStream(undefined, { ...options, fd: this });
  }

  readLines(options) {
    return require("readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream(options = {}) {
    const refuse = (state) => codedError(Error, "ERR_INVALID_STATE", `Invalid state: The FileHandle is ${state}`);
    if (this.#fd === -1 || this.#hasWebStream) throw refuse(this.#fd === -1 ? "closed" : "locked");
    const { type = "bytes", autoClose = false } = validate.object(options, "options");
    validate.boolean(autoClose, "options.autoClose");
    if (type !== "bytes") process.emitWarning('A non-"bytes" options.type has no effect. A byte-oriented steam is always created.', "ExperimentalWarning");
    this.#hasWebStream = true;
    const { createByteStream, sourceOf } = require("internal/web_streams/readable");
    const finish = () => (autoClose ? this.close() : undefined);
    const stream = createByteStream({
      pull: async (source) => {
        const { bytesRead, buffer } = await this.read(new Uint8Array(WEB_CHUNK_SIZE));
        if (bytesRead > 0) return source.enqueueOwn(bytesRead === WEB_CHUNK_SIZE ? buffer : buffer.slice(0, bytesRead));
        await finish();
        return source.finish();
      },
      cancel: finish,
    });
    this.once("close", () => sourceOf(stream).finish());
    return stream;
  }
}

for (const name of ["appendFile", "readFile", "writeFile", "fchmod", "fchown", "fdatasync", "fstat", "fsync", "ftruncate", "futimes"]) {
  const method = { value(...args) { return use(this, name, args); }, writable: true, configurable: true };
  Object.defineProperty(FileHandle.prototype, name.replace(/^f/, ""), method);
}

module.exports = { FileHandle, promised, streamed };
