// Few hashes and ciphers are used as streams, so one becomes a stream when it is first treated as one.

const { extend } = require("internal/extend");
const { Transform } = require("stream");

/** Each instance has it, with the options for the stream or `undefined`. */
const STREAM_OPTIONS = Symbol("stream options");

/** Makes `Type` a kind of `Transform` whose constructor need not call that one. */
function extendTransformLazily(Type, members) {
  extend(Type, Transform, members);
  for (const key of ["_readableState", "_writableState"]) {
    Object.defineProperty(Type.prototype, key, {
      get() {
        if (!(STREAM_OPTIONS in this)) return undefined;
        this._readableState = this._writableState = undefined;
        Transform.call(this, { ...this[STREAM_OPTIONS], decodeStrings: false });
        return this[key];
      },
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
}

module.exports = { STREAM_OPTIONS, extendTransformLazily };
