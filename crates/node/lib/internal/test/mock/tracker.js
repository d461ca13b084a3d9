// `mock`: makes mocks, and remembers them so that all can be undone. <https://nodejs.org/api/test.html#class-mocktracker>

const { invalidType, invalidValue, validate } = require("internal/errors");
const options = require("internal/options");
const { MockFunctionContext, MockPropertyContext } = require("internal/test/mock/functions");

const isOptions = (value) => typeof value === "object" && value !== null;
const checkTimes = (times = Infinity) => (times === Infinity ? times : validate.integer(times, "options.times", 1));

function checkMember(object, key, name) {
  if (typeof key !== "string" && typeof key !== "symbol") throw invalidType(name, "one of type string or symbol", key);
  if (Object(object) !== object) throw invalidType("object", "of type object", object);
}

function findDescriptor(object, key) {
  return object === null ? undefined : (Object.getOwnPropertyDescriptor(object, key) ?? findDescriptor(Object.getPrototypeOf(object), key));
}

class MockTracker {
  #contexts = [];
  #timers;

  get timers() {
    return (this.#timers ??= new (require("internal/test/mock/timers").MockTimers)());
  }

  get module() {
    if (!options.has("experimental-test-module-mocks")) return undefined;
    return (specifier, given) => this.#track(require("internal/test/mock/modules").mockModule(specifier, given));
  }

  #track(context) {
    this.#contexts.push(context);
    return context;
  }

  fn(...args) {
    const given = args.slice(0, 2).find(isOptions) ?? (args[2] === undefined ? {} : args[2]);
    const [original = function () {}, implementation = original] = args.slice(0, args.includes(given) ? args.indexOf(given) : 2);
    validate.function(original, "original");
    validate.function(implementation, "implementation");
    const mock = MockFunctionContext.create(original, implementation, checkTimes(validate.object(given, "options").times));
    this.#track(mock.mock);
    return mock;
  }

  method(object, key, implementation = undefined, given = {}) {
    checkMember(object, key, "methodName");
    if (isOptions(implementation)) [implementation, given] = [undefined, implementation];
    if (implementation !== undefined) validate.function(implementation, "implementation");
    const { getter = false, setter = false, times } = validate.object(given, "options");
    validate.boolean(getter, "options.getter");
    if (validate.boolean(setter, "options.setter") && getter) throw invalidValue("options.setter", setter, "cannot be used with 'options.getter'");
    const [descriptor, part] = [findDescriptor(object, key), getter ? "get" : setter ? "set" : "value"];
    // The runtime makes some of its functions on first use, behind a getter.
    const isLazy = part === "value" && require("internal/lazy").isLazyGetter(descriptor?.get);
    if (isLazy && object[key]) return this.method(object, key, implementation, given);
    const original = descriptor?.[part];
    if (typeof original !== "function") throw invalidValue("methodName", original, "must be a method");
    const isOwn = Object.hasOwn(object, key);
    const putBack = () => Object.defineProperty(object, key, descriptor);
    const mock = MockFunctionContext.create(original, implementation ?? original, checkTimes(times), putBack);
    Object.defineProperty(object, key, { ...descriptor, configurable: descriptor.configurable || !isOwn, [part]: mock });
    this.#track(mock.mock);
    return mock;
  }

  #accessor(kind, object, key, implementation, given = {}) {
    if (isOptions(implementation)) [implementation, given] = [undefined, implementation];
    const { [kind]: isWanted = true } = validate.object(given, "options");
    if (isWanted === false) throw invalidValue(`options.${kind}`, false, "cannot be false");
    return this.method(object, key, implementation, { ...given, [kind]: isWanted });
  }

  getter(object, key, implementation, given) {
    return this.#accessor("getter", object, key, implementation, given);
  }

  setter(object, key, implementation, given) {
    return this.#accessor("setter", object, key, implementation, given);
  }

  property(object, key, ...replacement) {
    checkMember(object, key, "propertyName");
    const context = this.#track(new MockPropertyContext(object, key, replacement));
    return new Proxy(object, { __proto__: null, get: (target, name, receiver) => (name === "mock" ? context : Reflect.get(target, name, receiver)) });
  }

  /** The newest goes first, since it may have mocked an older mock. */
  restoreAll() {
    for (const context of this.#contexts.toReversed()) context.restore();
  }

  reset() {
    this.restoreAll();
    this.#timers?.reset();
    this.#contexts = [];
  }
}

module.exports = { MockTracker };
