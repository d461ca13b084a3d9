// The stream that an "upgrade" listener gets while the request's body is still arriving. What is written to it goes to the
// socket at once. It gives the bytes that follow the body.

const { Duplex } = require("stream");

class UpgradeStream extends Duplex {
  #socket;
  #request;

  constructor(socket, request) {
    super({ allowHalfOpen: socket.allowHalfOpen });
    [this.#socket, this.#request] = [socket, request];
    socket.on("error", (error) => this.destroy(error)).on("close", () => this._readableState.ended || this.destroy());
  }

  /** The body has ended, and `rest` came after it. */
  takeOver(rest) {
    const forward = (bytes) => this.push(bytes) || this.#socket.pause();
    this.#socket.on("data", forward).on("end", () => this.push(null)).resume();
    if (rest.length > 0) forward(rest);
  }

  _read() {
    // The new protocol's bytes are behind the body, so a body that nobody reads must not hold them up.
    if (this.#request.complete) this.#socket.resume();
    else if (this.#request.readableFlowing === null) this.#request.resume();
  }

  _write(chunk, encoding, callback) {
    this.#socket.write(chunk, encoding, callback);
  }

  _final(callback) {
    this.#socket.end(callback);
  }

  _destroy(error, callback) {
    this.#socket.destroy();
    callback(error);
  }
}

module.exports = UpgradeStream;
