// CloseEvent and ErrorEvent.

const { Event } = require("internal/events/target");
const { exposeAsInterface, toUSVString, unwrapped } = require("internal/webidl");

/** Each of `members` converts what the options have under its name. */
function defineEvent(name, members) {
  class Defined extends Event {
    #fields;

    static {
      for (const key of Object.keys(members)) {
        const accessor = { get [key]() { return unwrapped(this).#fields[key]; } };
        Object.defineProperties(this.prototype, Object.getOwnPropertyDescriptors(accessor));
      }
    }

    constructor(type, options = undefined) {
      super(...arguments);
      this.#fields = Object.fromEntries(Object.entries(members).map(([key, convert]) => [key, convert(options?.[key])]));
    }
  }
  exposeAsInterface(Object.defineProperty(Defined, "name", { value: name }));
  return Defined;
}

const toText = (value = "") => toUSVString(value);
const toCount = (value) => value >>> 0;

module.exports = {
  CloseEvent: defineEvent("CloseEvent", { wasClean: Boolean, code: (code) => code & 0xffff, reason: toText }),
  ErrorEvent: defineEvent("ErrorEvent", { message: toText, filename: toText, lineno: toCount, colno: toCount, error: (error) => error }),
};
