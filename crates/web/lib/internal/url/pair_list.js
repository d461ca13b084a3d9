// The ordered names and values of `URLSearchParams` and `FormData`.

class PairList {
  /** Called after each change. */
  onChange = undefined;

  /** @param {[string, unknown][]} pairs */
  constructor(pairs) {
    this.pairs = pairs;
  }

  append(name, value) {
    this.pairs.push([name, value]);
    this.onChange?.();
  }

  /** With no `value`, any value matches. So it is in `has`. */
  delete(name, value = undefined) {
    this.pairs = this.pairs.filter((pair) => pair[0] !== name || (value !== undefined && pair[1] !== value));
    this.onChange?.();
  }

  has(name, value = undefined) {
    return this.pairs.some((pair) => pair[0] === name && (value === undefined || pair[1] === value));
  }

  get(name) {
    return this.pairs.find((pair) => pair[0] === name)?.[1] ?? null;
  }

  getAll(name) {
    return this.pairs.filter((pair) => pair[0] === name).map((pair) => pair[1]);
  }

  set(name, value) {
    const first = this.pairs.findIndex((pair) => pair[0] === name);
    if (first < 0) return this.append(name, value);
    this.pairs[first] = [name, value];
    this.pairs = this.pairs.filter((pair, index) => index <= first || pair[0] !== name);
    return this.onChange?.();
  }
}

module.exports = { PairList };
