// The two standard queuing strategies.

const { codedError } = require("internal/coded_errors");
const { INSPECT, behindProxy, exposeAsInterface, isObject, showAs, toDictionary } = require("internal/webidl");

function defineStrategy(name, size) {
  let markOf;
  const own = (value) => markOf(value) ?? behindProxy(markOf, value, name);

  class Strategy {
    #highWaterMark;

    static {
      markOf = (value) => (isObject(value) && #highWaterMark in value ? value.#highWaterMark : undefined);
    }

    constructor(init) {
      const { highWaterMark } = toDictionary(init, "init");
      if (highWaterMark === undefined) throw codedError(TypeError, "ERR_MISSING_OPTION", "init.highWaterMark is required");
      this.#highWaterMark = +highWaterMark;
    }

    get highWaterMark() {
      return own(this);
    }

    get size() {
      own(this);
      return size;
    }

    [INSPECT](...context) {
      return showAs(this, { highWaterMark: own(this) }, ...context);
    }
  }
  Object.defineProperty(size, "name", { value: "size" });
  exposeAsInterface(Object.defineProperty(Strategy, "name", { value: name }));
  return Strategy;
}

module.exports = {
  ByteLengthQueuingStrategy: defineStrategy("ByteLengthQueuingStrategy", (chunk) => chunk.byteLength),
  CountQueuingStrategy: defineStrategy("CountQueuingStrategy", () => 1),
};
