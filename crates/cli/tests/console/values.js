const log = console.log;
log();
log("text", 1, -0, 1e21, 10n, true, null, undefined, Symbol("s"), NaN);
log(["a", "it's", `"both" it's`, "all ' \" `", "\n\t\\\x00\x7f\x9f", "\ud800", "é世"]);
log({ a: 1, "b-c": 2, 3: 3, $d: 4, _e: 5, [Symbol("k")]: 6, ["__proto__"]: 7, "": 8 });
log({ a: { b: { c: { d: 1 } } }, list: [[[[1]]]], empty: [[[[], {}]]] });
log({ a: { b: { c: new Map([[1, 2]]), d: new (class K { x = 1; })(), e: Object.assign(Object.create(null), { a: 1 }) } } });
log([1, , , 4, , ], new Array(5), Object.assign([1], { extra: true }), Object.assign([], { 1e9: 1 }));
log(Array.from({ length: 120 }, (_, i) => i * 7));
log(Array.from({ length: 30 }, (_, i) => "word" + "x".repeat(i % 4)));
log(Array.from({ length: 8 }, (_, i) => ({ id: i })), ["世界", "a", "b", "c", "d", "e", "f", "😀"]);
log({ first: "x".repeat(30), second: "y".repeat(30), third: "z".repeat(30) });
log({ text: "line one is fairly long, so that the whole does not fit\nline two is long as well, for the same reason\n" });
log(new Map([["k", { v: 1 }], [{}, new Set([1, "two"])]]), new Map(), new Set(), new WeakMap(), new WeakSet());
log(new Map([[1, 2]]).entries(), new Map([[1, 2]]).keys(), new Set([1, 2]).values(), new Set([1]).entries(), [][Symbol.iterator]());
class Base { static count = 1; field = 1; #hidden = 2; }
class Derived extends Base {}
class List extends Array {}
class Table extends Map {}
log(Base, Derived, class {}, new Derived(), List.of(1, 2), new Table([[1, 2]]), Base.prototype, Derived.prototype);
log(function named() {}, () => {}, async function a() {}, function* g() {}, async function* ag() {}, Math.max, log.bind());
log(Object.assign(function f() {}, { a: 1 }), Object.setPrototypeOf(function f() {}, null), (function* () {})());
log(Object.create(null), Object.create({ inherited: 1 }), Object.create(Object.create(null)), Object.setPrototypeOf([1], null));
log({ get a() { return 1; }, set b(v) {}, get c() { return 1; }, set c(v) {} });
log({ [Symbol.toStringTag]: "Own" }, new (class T { get [Symbol.toStringTag]() { return "Tag"; } })(), Math, JSON);
log(new Number(-0), new String("ab"), new Boolean(true), Object(1n), Object(Symbol("s")), Object.assign(new Number(1), { a: 1 }));
log(new Date(0), new Date(NaN), /a\/b/gi, Object.assign(/x/, { a: 1 }), "abc".match(/(?<n>b)/), new (class D extends Date {})(0));
log(new Uint8Array([1, 2]), new Float64Array(0), new BigInt64Array(1), new ArrayBuffer(3), new DataView(new ArrayBuffer(2)));
log(new Uint16Array(120), new ArrayBuffer(120));
const rejected = Promise.reject(3);
rejected.catch(() => {});
log(Promise.resolve({ a: 1 }), new Promise(() => {}), rejected, new WeakRef(Base.prototype));
log(new Proxy({ a: 1 }, { get() { throw 1; }, ownKeys() { throw 2; } }), new Proxy([1], {}), new Proxy(function f() {}, {}));
(function () { log(arguments); })(1, "two");
const ring = { name: "ring", list: [] };
ring.list.push(ring, ring.list);
log(ring);
const shared = { s: 1 };
log([shared, shared]);
Error.stackTraceLimit = 0;
class Custom extends Error {}
class ParseError extends Error { name = "Renamed"; }
log(new TypeError("bad"), [new Error("inner")], Object.assign(new Error("coded"), { code: "E" }), new Custom("c"), new ParseError("p"));
log(new Error("outer", { cause: new RangeError("why") }), new AggregateError([new Error("one")], "many"));
const traced = new Error("traced");
traced.stack = "Error: traced\n    at f (file.js:1:1)";
log(traced, { nested: traced }, Object.assign(traced, { code: 1 }));
log({ [Symbol.for("nodejs.util.inspect.custom")]: () => "custom\ntext" }, [{ [Symbol.for("nodejs.util.inspect.custom")]: (depth) => ({ depth }) }]);
log("%s|%s|%s|%s|%s|%s", "s", -0, 5n, { a: { b: 1 } }, { toString: () => "own" }, null);
log("%s|%s|%s|%s", Symbol("s"), [1, [2]], new Date(0), function f() {});
log("%d|%d|%d|%d|%i|%i|%f|%f", "12.5", 5n, {}, Symbol(), "12.9px", -0.5, "1.5x", 2);
log("%j|%j|%j|%O|%c|%%|%x|%s", { a: [1] }, ring, undefined, { a: { b: { c: { d: 1 } } } }, "color: red");
log("%o", { a: [1], f() {} });
log("100%", "%s");
log("%%");
log("%% %s", "a", "b", { c: 1 });
log(1, "%s", "x");
