const assert = require("assert");
const { addon, fails, same } = require("./support");

same([undefined, null, true, 1.5, "", Symbol(), {}, class {}, addon.create_external(1n), 1n, new Proxy(() => {}, {})].map(addon.type_of), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 7]);
same(addon.constants(), [undefined, null, globalThis]);
same([addon.get_value_bool(false), addon.get_value_double(-0), addon.get_value_double(0), addon.odd_nan()], [false, -0, 0, NaN]);
same([2 ** 31, -1.9, 2 ** 32 + 5, -(2 ** 53) - 2, 2 ** 70 + 2 ** 20, NaN, Infinity].map(addon.get_value_int32), [-(2 ** 31), -1, 5, -2, 2 ** 20, 0, 0]);
same([-1, 2 ** 32, 3.9].map(addon.get_value_uint32), [2 ** 32 - 1, 0, 3]);
same([-2.5, 2 ** 60, NaN, -Infinity, -1e30].map(addon.get_value_int64), [-2, 2 ** 60, 0, 0, -(2 ** 63)]);
same(addon.get_value_double("1"), { status: 6, message: "A number was expected" });
fails(addon.get_value_bool(1), "boolean_expected");
same([addon.strict_equals("ab", ["a", "b"].join("")), addon.strict_equals(NaN, NaN), addon.strict_equals(0, -0)], [true, false, true]);

same([addon.coerce_to_bool(""), addon.coerce_to_number("0x10"), addon.coerce_to_string([1, 2]), addon.coerce_to_object(1)], [false, 16, "1,2", Object(1)]);
fails(addon.coerce_to_number(1n), "number_expected", TypeError);
fails(addon.coerce_to_string(Symbol()), "string_expected", TypeError);
fails(addon.coerce_to_object(null), "object_expected", TypeError);

same([0n, -(2n ** 63n), 2n ** 63n, 2n ** 64n + 3n].map(addon.as_int64), [[0n, true], [-(2n ** 63n), true], [-(2n ** 63n), false], [3n, false]]);
same([2n ** 64n - 1n, -1n].map(addon.as_uint64), [[2n ** 64n - 1n, true], [2n ** 64n - 1n, false]]);
same([addon.through_words(0n, 4), addon.through_words(-(2n ** 130n), 4), addon.through_words(2n ** 130n + 5n, 1)], [[0n, 0], [-(2n ** 130n), 3], [5n, 3]]);
fails(addon.as_int64(1), "bigint_expected");

same([addon.create_symbol("s").description, addon.create_symbol().description, addon.symbol_for()], ["s", undefined, Symbol.for("shared")]);
fails(addon.create_symbol(1), "string_expected");

const copies = (through, text, capacity, length, copy) => same(through(text, capacity), [length, copy, copy]);
copies(addon.through_utf8, "aé€😀", 64, 10, "aé€😀");
copies(addon.through_utf8, "aé€😀", 10, 10, "aé€");
copies(addon.through_utf8, "aéé", 5, 5, "aé");
copies(addon.through_utf8, "a\ud800", 64, 4, "a\ufffd");
copies(addon.through_utf8, "12", 64, 2, "12");
copies(addon.through_utf8, "abc", 0, 3, "");
copies(addon.through_utf8, "", 1, 0, "");
copies(addon.through_latin1, "aéb", 3, 3, "aé");
copies(addon.through_utf16, "é\ud800😀", 4, 4, "é\ud800\ud83d");
fails(addon.through_utf8(Object("a"), 1), "string_expected");
same([addon.bad_utf8(), addon.external_string()], ["\ufeffa\ufffd\ufffd", "café"]);

for (const [create, Class] of [[addon.create_error, Error], [addon.create_type_error, TypeError], [addon.create_range_error, RangeError], [addon.create_syntax_error, SyntaxError]]) {
  same(create("CODE", "text"), Object.assign(new Class("text"), { code: "CODE" }));
  assert.match(create(undefined, "text").stack, new RegExp(`^${Class.name}: text\n +at .*primitives.js`));
}
fails(addon.create_error(1, "text"), "string_expected");
same([addon.is_error(new RangeError()), addon.is_error({ __proto__: Error.prototype })], [true, false]);
same(addon.throw(undefined), { status: 0, thrown: undefined });
fails(addon.throw_type_error(), "ok", "ERR_MINE");
same(addon.call_while_throwing(5, assert.fail), { status: 10, message: "An exception is pending", thrown: 5 });
same(addon.with_null_pointers({}), [...Array(14).fill(1), 0]);
