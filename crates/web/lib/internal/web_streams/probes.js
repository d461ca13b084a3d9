// Keys that `node:stream` and packages use to ask any kind of stream how it stands.

module.exports = {
  isDisturbed: Symbol.for("nodejs.stream.disturbed"),
  isErrored: Symbol.for("nodejs.stream.errored"),
  isReadable: Symbol.for("nodejs.stream.readable"),
  isWritable: Symbol.for("nodejs.stream.writable"),
  ending: Symbol.for("nodejs.webstream.isClosedPromise"),
  fail: Symbol.for("nodejs.webstream.controllerErrorFunction"),
};
