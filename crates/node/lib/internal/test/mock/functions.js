// Mocks of functions and of properties: <https://nodejs.org/api/test.html#class-mockfunctioncontext>

const { invalidValue, validate } = require("internal/errors");

/** @type {WeakMap<Function, MockFunctionContext>} */
const contexts = new WeakMap();

class MockFunctionContext {
  #calls = [];
  /** By the number of the call that each is for. */
  #singleUses = new Map();
  #implementation;
  #original;
  #times;
  #putBack;

  /** `putBack` undoes the change to an object, if the mock is a method. */
  constructor(original, implementation, times, putBack) {
    [this.#original, this.#implementation, this.#times, this.#putBack] = [original, implementation, times, putBack];
  }

  get calls() {
    return [...this.#calls];
  }

  callCount() {
    return this.#calls.length;
  }

  mockImplementation(implementation) {
    this.#implementation = validate.function(implementation, "implementation");
  }

  mockImplementationOnce(implementation, onCall = this.#calls.length) {
    validate.function(implementation, "implementation");
    this.#singleUses.set(validate.integer(onCall, "onCall", this.#calls.length), implementation);
  }

  resetCalls() {
    this.#calls = [];
  }

  restore() {
    if (this.#putBack === undefined) this.#implementation = this.#original;
    else this.#putBack();
  }

  #invoke(call, record) {
    const number = this.#calls.length;
    const implementation = this.#singleUses.get(number) ?? this.#implementation;
    this.#singleUses.delete(number);
    if (number + 1 === this.#times) this.restore();
    let result, error;
    try {
      return (result = call(implementation));
    } catch (thrown) {
      throw (error = thrown);
    } finally {
      this.#calls.push({ __proto__: null, arguments: record.arguments, error, result, stack: new Error(), target: record.target, this: record.target ? result : record.this });
    }
  }

  /** A proxy, so that the mock has the original's name, length and properties. */
  static create(original, implementation, times, putBack) {
    const context = new MockFunctionContext(original, implementation, times, putBack);
    const mock = new Proxy(original, {
      __proto__: null,
      apply: (_, receiver, args) => context.#invoke((chosen) => Reflect.apply(chosen, receiver, args), { arguments: args, this: receiver }),
      construct: (target, args, newTarget) => context.#invoke((chosen) => Reflect.construct(chosen, args, newTarget), { arguments: args, target }),
      get: (target, key, receiver) => (key === "mock" ? context : Reflect.get(target, key, receiver)),
    });
    contexts.set(mock, context);
    return mock;
  }
}

class MockPropertyContext {
  #accesses = [];
  #singleUses = new Map();
  #value;
  #isWritable;
  #key;
  #putBack;

  /** `replacement` has the new value, if one was given. */
  constructor(object, key, replacement) {
    const descriptor = Object.getOwnPropertyDescriptor(object, key);
    if (descriptor === undefined) throw invalidValue("propertyName", key, "is not a property of the object");
    this.#value = replacement.length > 0 ? replacement[0] : object[key];
    [this.#key, this.#isWritable] = [key, descriptor.writable ?? descriptor.set !== undefined];
    this.#putBack = () => Object.defineProperty(object, key, descriptor);
    const { configurable, enumerable } = descriptor;
    Object.defineProperty(object, key, { configurable, enumerable, get: () => this.#access("get", this.#value), set: this.mockImplementation.bind(this) });
  }

  #access(type, usual) {
    const number = this.#accesses.length;
    const value = this.#singleUses.has(number) ? this.#singleUses.get(number) : usual;
    this.#singleUses.delete(number);
    this.#accesses.push({ __proto__: null, type, value, stack: new Error() });
    return value;
  }

  get accesses() {
    return [...this.#accesses];
  }

  accessCount() {
    return this.#accesses.length;
  }

  mockImplementation(value) {
    if (!this.#isWritable) throw invalidValue("propertyName", this.#key, "cannot be set");
    this.#value = this.#access("set", value);
  }

  mockImplementationOnce(value, onAccess = this.#accesses.length) {
    this.#singleUses.set(validate.integer(onAccess, "onAccess", this.#accesses.length), value);
  }

  resetAccesses() {
    this.#accesses = [];
  }

  restore() {
    this.#putBack();
  }
}

module.exports = { MockFunctionContext, MockPropertyContext, callsOf: (mock) => contexts.get(mock)?.calls };
