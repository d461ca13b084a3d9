// `process.allowedNodeEnvironmentFlags`: a set that cannot be changed, and that knows each way to spell an option.

const { once } = require("internal/lazy");

// Importing `node:process` reads the property, so the list is made only when the set is used.
const flags = once(() => new Set(binding("process").environmentFlags()));

class EnvironmentFlags extends Set {
  has(given) {
    if (typeof given !== "string") return false;
    const name = given.replaceAll("_", "-");
    return name[0] === "-" ? flags().has(name.split("=", 1)[0]) : flags().has(`--${name}`) || flags().has(`-${name}`);
  }

  get size() {
    return flags().size;
  }

  forEach(callback, receiver = undefined) {
    for (const flag of flags()) callback.call(receiver, flag, flag, this);
  }

  entries() {
    return flags().entries();
  }

  keys() {
    return flags().keys();
  }

  values() {
    return flags().values();
  }

  [Symbol.iterator]() {
    return flags().values();
  }

  add() {
    return this;
  }

  delete() {
    return false;
  }

  clear() {}
}

module.exports = Object.freeze(new EnvironmentFlags());
