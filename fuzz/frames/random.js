// Seeded choices, and the damage that they do to bytes.

const NOTABLE_BYTES = [0, 1, 0x7e, 0x7f, 0x80, 0xff];
const LONGEST_EDIT = 12;

class Random {
  #state;

  /** @param {number} seed */
  constructor(seed) {
    this.#state = seed;
  }

  /** An integer from 0 to `limit - 1`, from a counter that goes through MurmurHash3's finalizer. */
  below(limit) {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) % limit;
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  /** Fewer than `limit` results of `make`. */
  some(limit, make) {
    return Array.from({ length: this.below(limit) }, make);
  }

  bytes(length) {
    return Buffer.from(Array.from({ length }, () => this.below(256)));
  }

  /** A copy with a few bytes changed, added, repeated or removed. */
  damage(original) {
    let bytes = original;
    do {
      const start = this.below(bytes.length + 1);
      const end = start + this.below(LONGEST_EDIT);
      const [inserted, rest] = this.pick([
        () => [[bytes[start] ^ (1 << this.below(8))], start + 1],
        () => [[this.pick(NOTABLE_BYTES)], start + 1],
        () => [this.bytes(end - start), start],
        () => [bytes.subarray(start, end), start],
        () => [[], end],
      ])();
      bytes = Buffer.concat([bytes.subarray(0, start), Buffer.from(inserted), bytes.subarray(rest)]);
    } while (this.oneIn(2));
    return bytes;
  }

  /** Cuts the bytes into at least one piece. Some pieces may be empty. */
  split(bytes, cutLimit) {
    const cuts = this.some(cutLimit, () => this.below(bytes.length + 1)).sort((left, right) => left - right);
    return [0, ...cuts].map((start, index) => bytes.subarray(start, cuts[index]));
  }
}

module.exports = { Random };
