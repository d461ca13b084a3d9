function define(Base) {
  return class Counter extends Base {
    #count = 0;
    constructor(start) {
      super(start);
      this.#count = start;
    }
    next() {
      return super.next(this.#count++);
    }
  };
}
