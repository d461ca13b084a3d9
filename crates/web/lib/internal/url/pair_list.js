// The ordered names and values of `URLSearchParams` and `FormData`.

/** With no `value`, any value matches. */
const matches = (pair, name, value) => pair[0] === name && (value === undefined || pair[1] === value);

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

  /** Gives -1 if no pair from `start` on matches. */
  #indexOf(name, value, start) {
    const { pairs } = this;
    for (let index = start; index < pairs.length; index++) if (matches(pairs[index], name, value)) return index;
    return -1;
  }

  #removeFrom(start, name, value) {
    const { pairs } = this;
    let kept = this.#indexOf(name, value, start);
    if (kept >= 0) {
      for (let index = kept + 1; index < pairs.length; index++) if (!matches(pairs[index], name, value)) pairs[kept++] = pairs[index];
      pairs.length = kept;
    }
    this.onChange?.();
  }

  delete(name, value = undefined) {
    this.#removeFrom(0, name, value);
  }

  has(name, value = undefined) {
    return this.#indexOf(name, value, 0) >= 0;
  }

  get(name) {
    const index = this.#indexOf(name, undefined, 0);
    return index < 0 ? null : this.pairs[index][1];
  }

  getAll(name) {
    const values = [];
    for (const pair of this.pairs) if (pair[0] === name) values.push(pair[1]);
    return values;
  }

  set(name, value) {
    const first = this.#indexOf(name, undefined, 0);
    if (first < 0) return this.append(name, value);
    this.pairs[first] = [name, value];
    return this.#removeFrom(first + 1, name, undefined);
  }
}

module.exports = { PairList };
