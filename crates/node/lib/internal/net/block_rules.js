// Where a `net.BlockList` keeps its rules. A list has its own until it is first cloned, and then shares them with its clones.
// A rule is its text, with the numbers of the first and the last address that it covers.

const native = binding("block_list");

/** They are in the heap, so a snapshot can hold them. */
class OwnRules extends Map {
  /** Oldest first. */
  texts() {
    return [...this.keys()];
  }

  /** @param {bigint} number */
  covers(number) {
    return this.values().some(([first, last]) => first <= number && number <= last);
  }

  share() {
    const shared = new SharedRules(native.create());
    for (const [text, bounds] of this) shared.set(text, bounds);
    return shared;
  }
}

/** They are outside the heap, where every thread sees a change at once. The methods are those of `OwnRules`. */
class SharedRules {
  constructor(handle) {
    this.handle = handle;
  }

  set(text, [first, last]) {
    native.set(this.handle, text, `${first}`, `${last}`);
  }

  delete(text) {
    native.delete(this.handle, text);
  }

  clear() {
    native.clear(this.handle);
  }

  get size() {
    return native.size(this.handle);
  }

  texts() {
    return native.texts(this.handle);
  }

  covers(number) {
    return native.covers(this.handle, `${number}`);
  }

  share() {
    return this;
  }
}

module.exports = { OwnRules, SharedRules };
