// First in, first out. A stream's queues mostly hold one item, for which an array's `shift` is slow.

/** The room before the first item is reclaimed once it is this large, and more than the items take. */
const MOST_WASTED = 1024;

class Queue {
  items = [];
  head = 0;
  length = 0;

  get first() {
    return this.items[this.head];
  }

  push(item) {
    this.items[this.head + this.length++] = item;
  }

  /** Gives `undefined` if it is empty. */
  shift() {
    if (this.length === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head++] = undefined;
    if (--this.length === 0) this.head = 0;
    else if (this.head > MOST_WASTED && this.head > this.length) this.#compact();
    return item;
  }

  #compact() {
    this.items = this.items.slice(this.head, this.head + this.length);
    this.head = 0;
  }

  /** Leaves it empty. */
  takeAll() {
    this.#compact();
    const items = this.items;
    this.items = [];
    this.length = 0;
    return items;
  }
}

/** Chunks, with the total of their sizes. */
class SizedQueue {
  /** Each chunk, and then its size. */
  items = new Queue();
  totalSize = 0;
  isEmpty = true;

  get first() {
    return this.items.first;
  }

  /** A size comes from the program, and may be refused. */
  push(chunk, givenSize) {
    const size = +givenSize;
    if (!(size >= 0 && size < Infinity)) throw require("internal/web_streams/common").outOfRange("size", size);
    this.items.push(chunk);
    this.items.push(size);
    this.totalSize += size;
    this.isEmpty = false;
  }

  shift() {
    const chunk = this.items.shift();
    const rest = this.totalSize - this.items.shift();
    // Rounding may take the total below zero.
    this.totalSize = rest > 0 ? rest : 0;
    this.isEmpty = this.items.length === 0;
    return chunk;
  }

  clear() {
    this.items.takeAll();
    this.totalSize = 0;
    this.isEmpty = true;
  }
}

module.exports = { Queue, SizedQueue };
