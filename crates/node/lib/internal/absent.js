// Exports for what Glowplug lacks. They can be imported, tested with `instanceof` and subclassed, and a call throws.

const { unsupported } = require("internal/errors");

/** An object with a function for each of the names, which are separated by spaces. Each may inherit from `Parent`. */
function absent(feature, names, Parent) {
  return Object.fromEntries(names.split(/\s+/).map((name) => {
    function refuse() {
      throw unsupported(`${feature} (${name})`);
    }
    if (Parent) Object.setPrototypeOf(refuse.prototype, Parent.prototype);
    return [name, Object.defineProperty(refuse, "name", { value: name })];
  }));
}

module.exports = { absent };
