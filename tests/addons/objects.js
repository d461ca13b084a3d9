const assert = require("assert");
const util = require("util");
const { addon, fails, same } = require("./support");

const [symbol, object] = [Symbol("key"), { __proto__: { inherited: 1 } }];
addon.set_property(object, symbol, 1);
addon.set_named_property(object, 2);
addon.set_element(object, 2 ** 32 - 1, 3);
same({ ...object }, { [symbol]: 1, clé: 2, 4294967295: 3 });
same([addon.get_property(object, { toString: () => "inherited" }), addon.get_named_property(object), addon.get_element("abc", 1)], [1, 2, "b"]);
same([addon.has_property(object, "inherited"), addon.has_own_property(object, "inherited"), addon.has_named_property(object), addon.has_element(new Array(1), 0)], [true, false, true, false]);
same([addon.delete_property(object, symbol), addon.delete_element(Object.seal([1]), 0), symbol in object], [true, false, false]);
same(addon.set_property(Object.freeze({}), "ignored", 1), undefined);
fails(addon.has_own_property(object, 1), "name_expected");
fails(addon.get_property(undefined, "a"), "object_expected", TypeError);
fails(addon.get_property({ get a() { throw new RangeError(); } }, "a"), "pending_exception", RangeError);
fails(addon.set_property({ set a(value) { throw new RangeError(); } }, "a", 1), "pending_exception", RangeError);

const keyed = Object.create({ above: 1, hidden: 1 }, { hidden: { writable: true }, fixed: { enumerable: true } });
Object.assign(keyed, { 5: 1, [symbol]: 1 });
same(addon.get_property_names(keyed), ["5", "fixed", "above"]);
same(addon.get_all_property_names(keyed, 1, 0, 0), [5, "hidden", "fixed", symbol]);
same(addon.get_all_property_names(keyed, 1, 1 | 16, 1), ["5", "hidden"]);
same(addon.get_all_property_names(keyed, 1, 4 | 8, 1), [symbol]);
fails(addon.get_all_property_names(keyed, 2, 0, 0), "invalid_arg");

const [frozen, sealed] = [{ a: 1 }, { a: 1 }];
addon.object_freeze(frozen);
addon.object_seal(sealed);
same([Object.isFrozen(frozen), Object.isSealed(sealed), Object.isFrozen(sealed)], [true, true, false]);
same(addon.get_prototype(new Proxy({}, { getPrototypeOf: assert.fail })), null);
addon.set_prototype(object, Array.prototype);
same([addon.get_prototype(object), addon.get_prototype({ __proto__: null }), addon.instanceof(object, Array)], [Array.prototype, null, true]);
fails(addon.instanceof({}, {}), "function_expected", "ERR_NAPI_CONS_FUNCTION");
same([addon.object_with(undefined, "a", 1), addon.object_with(Object.prototype, symbol, 1)], [{ __proto__: null, a: 1 }, { [symbol]: 1 }]);
addon.define_value(object, "defined", 1, 2);
same(Object.getOwnPropertyDescriptor(object, "defined"), { value: 1, writable: false, enumerable: true, configurable: false });
fails(addon.define_value(frozen, "b", 1, 0), "invalid_arg");
fails(addon.define_value({}, 1, 1, 0), "name_expected");

same([addon.create_array_with_length(3), addon.get_array_length([1, 2]), addon.is_array(new Proxy([], {}))], [new Array(3), 2, false]);
fails(addon.get_array_length({ length: 1 }), "array_expected");
same([addon.create_date(5), addon.get_date_value(new Date(7)), addon.is_date(new Date()), addon.is_date(1)], [new Date(5), 7, true, false]);
fails(addon.get_date_value(7), "date_expected");
same([addon.is_promise(addon.settled(1, 5)), addon.is_promise({ then() {} }), util.inspect(addon.settled(1, 5))], [true, false, "Promise { 5 }"]);
assert.rejects(addon.settled(0, new RangeError()), RangeError);

same(addon.call_function(1, function (a, b) { "use strict"; return [this, a, b]; }, 2, 3), [1, 2, 3]);
same(addon.new_instance(Array, 1, 2), [1, 2]);
fails(addon.call_function(1, {}), "invalid_arg");
fails(addon.new_instance(() => {}), "pending_exception", TypeError);
same([addon.run_script("var fromScript = 6; fromScript * 7"), globalThis.fromScript], [42, 6]);
fails(addon.run_script("("), "generic_failure", SyntaxError);

const describe = addon.describer();
same([describe.name, describe.length, describe.prototype.constructor, addon.describer.name], ["describe", 0, describe, ""]);
same(describe(), [globalThis, "none", 0, undefined, undefined, "data"]);
same(describe.call(1, "a", undefined, "c"), [Object(1), "none", 3, "a", undefined, "data"]);
same(Reflect.construct(describe, [], Map).slice(0, 2).map((value, index) => (index ? value : Object.getPrototypeOf(value))), [Map.prototype, Map]);
assert.throws(() => describe(1, new RangeError()), RangeError);
const recurse = () => { const outcome = addon.call_function(null, recurse); return outcome.thrown ?? outcome; };
assert.ok(recurse() instanceof RangeError);

const Counter = addon.counter_class(symbol);
class Double extends Counter {
  #factor = 2;
  add(amount) { return super.add(this.#factor * amount); }
}
const counter = new Double(1);
counter.count += 1;
same([counter.add(5), counter.count, counter[symbol], counter instanceof Counter, Double.describe()[5]], [12, 12, 1, true, "static"]);
same([Counter.name, Counter.prototype.add.name, Reflect.ownKeys(Counter.prototype), Reflect.ownKeys(counter)], ["Counter", "add", ["add", "count", "constructor", symbol], []]);
for (const stranger of [{}, Counter.prototype, 1, new (addon.counter_class(symbol))(1)]) assert.throws(() => Counter.prototype.add.call(stranger, 1), /^TypeError: Illegal invocation/);
assert.throws(() => Counter.prototype.count, /not a counter/);
for (let index = 0; index < 20000; index++) assert.equal(new Counter(index).add(1), index + 1);

for (const target of [{}, Object.freeze([]), () => {}, new Proxy({}, new Proxy({}, { get: assert.fail })), new Uint8Array(1)]) {
  fails(addon.unwrap(target), "invalid_arg");
  addon.wrap(target, 2n ** 64n - 1n);
  fails(addon.wrap(target, 1n), "invalid_arg");
  same([addon.unwrap(target), addon.remove_wrap(target)], [2n ** 64n - 1n, 2n ** 64n - 1n]);
  fails(addon.unwrap(target), "invalid_arg");
  addon.wrap(target, 0n);
  same(addon.unwrap(target), 0n);
  fails(addon.unwrap({ __proto__: target }), "invalid_arg");
  same(addon.check_object_type_tag(target, 0, 0), false);
  addon.type_tag_object(target, -1, 0);
  same([addon.check_object_type_tag(target, -1, 0), addon.check_object_type_tag(target, -1, 1)], [true, false]);
  fails(addon.type_tag_object(target, 1, 1), "invalid_arg");
}
fails(addon.wrap(1, 1n), "invalid_arg");
fails(addon.type_tag_object(null, 1, 1), "pending_exception", TypeError);

const external = addon.create_external(255n);
same([addon.get_value_external(external), typeof external, util.types.isExternal(external), util.types.isExternal({})], [255n, "object", true, false]);
assert.match(util.inspect(external), /^\[External: [\da-f]+\]$/);
same(Object.getPrototypeOf(external), null);
assert.throws(() => structuredClone(external), { name: "DataCloneError" });
fails(addon.get_value_external({}), "invalid_arg");
