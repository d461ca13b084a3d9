// Generates programs that warm functions up and then change their types, shapes and prototypes. Each gives a function
// that tells a digest of all that it computed, once its jobs have run. `crates/glowplug/tests/tiers.rs` compares the tiers by that.
// The script's value is the generator. A program does each of its turns `repeats` times.

(function generateProgram(seed, repeats) {
  let state = (Math.imul(seed, 0x9e3779b1) + 0x1234567) | 0 || 1;
  const random = (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % limit;
  };
  const pick = (choices) => choices[random(choices.length)];
  const some = (count, make) => Array.from({ length: count }, (_, index) => make(index));

  const INTS = ["0", "1", "2", "3", "7", "-1", "31", "255", "256", "65536", "1073741824", "2147483647", "-2147483648"];
  const DOUBLES = ["0.5", "-0", "-1.5", "NaN", "Infinity", "4294967295", "2147483648", "1e21", "3e9", "2 ** 70 + 2 ** 20"];
  const OTHERS = ["undefined", "null", "true", "false", '""', '"a"', '"12"', '"é€"', "5n", "0n", "symbol", "tricky", "[]", "[1, , 3]", "proxy"];
  const KEYS = ["x", "y", "z"];
  const TYPED = ["Int8", "Uint8", "Uint8Clamped", "Int16", "Uint16", "Int32", "Uint32", "Float32", "Float64"];
  const OBJECTS = ["new A(1, 2)", "new B(3, 4)", "new Old(5, 6)", "({ x: 1, y: 2 })", "({ y: 1.5, x: 2 })", "({ x: 1, y: 2, z: 3, m: () => 4 })", "Object.create(base)"];
  const BIGINTS = ["0n", "1n", "-1n", "63n", "0xffffffffffffffffn", "-(2n ** 63n)", "1099511628211n", "2n ** 130n + 7n"];
  const FUNCTION_COUNT = 2 + random(4);
  // Most programs keep to a few kinds of operation, so that their speculations last.
  const wildness = pick([0, 0, 2, 8, 25]);
  const isWild = () => random(100) < wildness;

  let [current, depth, names, mayYield, mayAwait] = [0, 0, 0, false, false];
  let [numbers, objects] = [[], []];
  const deeper = (make, shallow) => {
    if (depth >= 4) return shallow();
    depth++;
    const made = make();
    depth--;
    return made;
  };
  const literal = () => `(${pick(isWild() ? OTHERS : random(6) ? INTS : DOUBLES)})`;
  const leaf = () => pick([literal, () => pick(numbers), () => pick(numbers), () => pick(numbers), () => pick(["captured", "fixed", "shared"])])();
  const index = () => pick([() => `${number()} & 3`, () => `${number()} & 3`, () => `${random(4)}`, () => (random(4) ? `${pick(numbers)} & 7` : `${number()} % 9`)])();
  const object = () => deeper(pick([
    ...some(8, () => () => pick(objects)),
    () => `new ${pick(["A", "B", "Old", "Wrapper"])}(${number()}, ${number()})`,
    () => `({ x: ${number()}, y: ${number()} })`,
    () => `new ${pick(["Heir", "Heir", "Relay", "A", "Wrapper"])}(${pick([spread, () => `${number()}, ${number()}`])()})`,
    () => pick([`({ ...${object()}, y: ${number()} })`, `Object.setPrototypeOf(new Old(${number()}, 1), ${pick(["base", "A.prototype"])})`]),
    () => `(${condition()} ? ${object()} : ${object()})`,
    () => "base",
  ]), () => pick(objects));
  const key = () => pick([index, index, number, object, () => `text[${index()}]`, () => `text + (${index()})`])();
  const list = () => pick(["list", "list", "list", "typed", "typed", "constantTyped", "text", "(turn & 2 ? list : typed)"]);
  const bigint = () => deeper(pick([
    ...some(2, () => () => `(${pick(BIGINTS)})`),
    ...some(2, () => () => "big"),
    () => `BigInt(${number()} | 0)`,
    ...some(3, () => () => `(${bigint()} ${pick(["+", "-", "*", "&", "|", "^", "^", "/", "%"])} ${bigint()})`),
    () => `(${bigint()} ${pick(["<<", ">>"])} ${pick([1, 13, 63, 64, -3])}n)`,
    ...some(2, () => () => `BigInt.${pick(["asIntN", "asUintN"])}(${pick([1, 32, 64, 64, 65])}, ${bigint()})`),
    () => `words[${number()} & 1]`,
    () => `bytes.getBig${pick(["Int", "Uint"])}64(${index()}${byteOrder()})`,
  ]), () => "big");
  const byteOrder = () => pick(["", ", true", ", turn & 1"]);
  const element = () => pick(TYPED).replace("Clamped", "");
  const iterable = () => pick(["list", "list", "typed", "text", "set", "map.values()", "map", "list.values()", "countdown()", "(turn & 1 ? list : set)", `[${number()}, ${number()}]`, `counter(${number()})`]);
  const spread = () => some(1 + random(3), pick([() => `...[${some(random(3), number)}]`, () => `...${iterable()}`, () => (random(2) ? number() : "...list")])).join();
  const word = () => pick(['"abcd"', '"abcdefghij"', '"abcdefghik"', '""', '"é"', "text", "text + text + text", "text.slice(1)", `text + ${number()}`]);
  const callee = () => (current > 0 ? `f${random(current)}` : "helper");
  const inputs = () => `${number()}, ${number()}, ${object()}, list, typed, text`;
  const condition = () => deeper(pick([
    ...some(3, () => () => `${number()} ${pick(["<", "<=", ">", ">=", "===", "!==", "==", "!="])} ${number()}`),
    () => number(),
    () => `!(${condition()})`,
    () => `(${condition()}) ${pick(["&&", "||"])} (${condition()})`,
    () => `typeof ${pick([number, object])()} === "${pick(["number", "string", "object", "function", "undefined", "boolean", "bigint"])}"`,
    () => `${object()} instanceof ${pick(["A", "B", "Old"])}`,
    () => `${object()} ${pick(["===", "==", "!="])} ${pick([object(), "null"])}`,
    () => `(${index()}) in list`,
    () => `text[${index()}] === ${pick(['"a"', '"b"', "text[0]"])}`,
    () => `text + ${number()} ${pick(["===", "<", "=="])} ${pick(['"abcd1"', "text + 1"])}`,
    () => `Array.isArray(${pick([list(), "proxy"])})`,
    () => `isSmall(${number()})`,
    () => `${word()} ${pick(["<", "<=", ">", ">="])} ${word()}`,
    () => `/${pick(["^a", "[0-9]$", "b(c)"])}/${pick(["", "g", "y"])}.test(${word()})`,
    () => `${pick(["Boolean", "Number.isInteger", "Number.isFinite", "Number.isNaN", "Number.isSafeInteger", "isNaN", "isFinite"])}(${number()})`,
  ]), leaf);
  const number = () => deeper(pick([
    ...some(6, () => leaf),
    ...some(5, () => () => `(${number()} ${pick(["+", "+", "-", "*", "&", "|", "^", "<<", ">>", ">>>", "/", "%"])} ${number()})`),
    () => `((${number()} + ${number()} - ${number()}) ${pick(["| 0", ">>> 0", "& 255"])})`,
    () => `(${pick(["-", "+", "~"])} ${number()})`,
    () => `(${pick(numbers)}${pick(["++", "--"])})`,
    () => `(${condition()} ? ${number()} : ${number()})`,
    () => `Math.${pick(["abs", "floor", "ceil", "round", "trunc", "sqrt", "clz32"])}(${number()})`,
    () => `Math.${pick(["sin", "exp", "log", "fround", "sign"])}(${number()})`,
    () => `Math.pow(${number()}, ${pick(["2", "3", "0.5"])})`,
    () => `Number(${bigint()} & 0xffffffffn)`,
    () => `bytes.get${element()}(${index()}${byteOrder()})`,
    () => `${pick(["boundSum", "boundMethod", "uncurried"])}(${object()}, ${number()})`,
    () => `(${object()}[symbol] ?? 2)`,
    () => `(weak.get(${object()}) ?? weak.has(${leaf()}))`,
    () => `(kept.next(${number()}).value ?? 0)`,
    () => `(${pick(["set", "list", "typed"])}.values().next().value ?? 0)`,
    () => `Math.${pick(["min", "max", "imul"])}(${number()}, ${number()})`,
    ...some(3, () => () => `${object()}.${pick(random(8) ? ["x", "y"] : ["z", "total", "secret"])}`),
    () => `(${object()}.m?.(${number()}) ?? 0)`,
    ...some(2, () => () => `${list()}[${index()}]`),
    () => `${list()}.length`,
    () => `[${some(1 + random(4), number)}][${index()}]`,
    () => `text.${pick(["charCodeAt", "codePointAt"])}(${index()})`,
    () => `String.fromCharCode(${number()} & 511).length`,
    () => `helper(${number()})`,
    () => (depth < 3 ? pick([`${callee()}(${inputs()})`, `${callee()}.call(null, ${inputs()})`, `${callee()}.apply(base, [${inputs()}])`]) : leaf()),
    () => `${pick(["sum", "rest", "nth", "opaque[0]", "opaque[1]", "new opaque[1]"])}(${some(random(random(9) ? 4 : 9), number)})`,
    () => `${pick(["sum", "rest", "nth", "relay", "Math.max", "opaque[0]", "base.missing"])}(${spread()})`,
    () => pick([`relay(${some(random(4), number)})`, `[${spread()}, ${number()}][${index()}]`]),
    () => `rest.bind(null, ${number()})${pick([`(${number()})`, ".length", ".name.length"])}`,
    () => pick([`Number(${number()})`, `parseInt(${number()})`, `parseFloat(${number()})`, `String(${pick([word, number])()}).length`, `Object(${object()}).x`]),
    () => `((value) => value + ${number()})(${number()})`,
    () => `Object.prototype.toString.call(${pick([object, list, leaf])()}).length`,
    () => `\`\${${number()}}\`.length`,
    () => `(map.get(${key()}) ?? 1)`,
    () => `${pick(["map", "set"])}.has(${key()})`,
    () => `(${pick(objects)}.x, ${pick(objects)} ${pick(["*", "+", "|", ">>>", "<"])} ${pick([number, object])()})`,
    () => `(${pick(["+", "-"])}${object()})`,
    () => `\`\${${object()}}\`.length`,
  ]), leaf);

  const block = (added = []) => {
    const outer = [numbers, objects];
    [numbers, objects] = [[...numbers, ...added], [...objects]];
    const body = deeper(() => some(1 + random(3), statement).join("\n"), () => `see(${leaf()});`);
    [numbers, objects] = outer;
    return `{\n${body}\n}`;
  };
  const declare = (group, make) => {
    const [name, text] = [`v${names++}`, make()];
    group().push(name);
    return `let ${name} = ${text};`;
  };
  const loop = (head) => `${head.text} { if (--fuel < 0) break; ${block(head.names)} ${random(4) ? "" : `if (${condition()}) ${pick(["break", "continue"])};`} }`;
  const statement = () => pick([
    ...some(3, () => () => declare(() => numbers, number)),
    () => declare(() => objects, object),
    ...some(4, () => () => `${pick(numbers)} ${pick(["=", "+=", "^=", "-="])} ${number()};`),
    ...some(2, () => () => `see(${pick([number, number, object])()});`),
    () => `${pick(objects)} = ${object()};`,
    ...some(2, () => () => `${object()}.${pick(random(8) ? KEYS : ["total", "secret"])} = ${number()};`),
    () => `${pick(["captured", "shared"])} = ${number()};`,
    ...some(2, () => () => `${pick(["list", "typed", "constantTyped", "(turn & 2 ? list : typed)"])}[${index()}] = ${number()};`),
    () => pick([`map.set(${key()}, ${number()});`, `set.add(${key()});`, `${pick(["map", "set"])}.delete(${key()});`]),
    () => `if (list.length < 12) list.push(${number()}); else see(list.pop());`,
    ...some(2, () => () => `if (${condition()}) ${block()}${random(2) ? "" : ` else ${block()}`}`),
    () => `if (${condition()}) return ${number()};`,
    ...some(3, () => () => ((i) => loop({ text: `for (let ${i} = 0; ${i} < ${pick(["3", "6", "list.length"])}; ${i}++)`, names: [i] }))(`i${names++}`)),
    () => ((item) => loop({ text: `for (let ${item} of ${iterable()})`, names: [item] }))(`e${names++}`),
    () => ((key, holder) => `for (const ${key} in ${holder}) see(${holder}[${key}]);`)(`k${names++}`, pick(objects)),
    () => `[${pick(numbers)}, ${pick(numbers)}] = ${pick([`[${number()}, ${number()}]`, `pair(${number()})`, "list"])};`,
    () => `switch (${number()}) { case 0: case 1: ${block()} case 2: ${block()} break; case 3: case 4: case 5: break; default: ${block()} }`,
    () => `try ${block()} ${random(3) ? `catch (error) { see(error); ${block()} }` : `finally ${block()}`}`,
    () => `if ((${number()} & 15) === 5) ${pick(["throw 7", "see(new Error().stack.split('\\n', 3).join())"])};`,
    () => `list.${pick(["forEach", "some", "map"])}((item) => { ${pick(numbers)} += item; });`,
    () => `later = () => ${pick(numbers)}; see(earlier()); earlier = later;`,
    () => ((name) => `const ${name} = () => ${number()}; ${pick(numbers)} = ${name}();`)(`h${names++}`),
    () => ((label) => `${label}: try { ${block()} if (${condition()}) break ${label}; ${block()} } finally ${block()}`)(`l${names++}`),
    () => `[${pick(numbers)} = ${number()}, ${pick(numbers)}] = [${pick([number(), "undefined"])}, ${number()}];`,
    () => `({ z: ${pick(numbers)} = ${number()} } = ${object()});`,
    () => ((item) => `for (const ${item} of (function* () { ${number()}; yield ${number()}; if (${condition()}) yield ${number()}; })()) see(${item});`)(`g${names++}`),
    () => pick([`see(big = BigInt.asIntN(200, ${bigint()}));`, `words[${number()} & 1] = ${bigint()};`, `bytes.setBigInt64(${index()}, ${bigint()}${byteOrder()});`]),
    () => `bytes.set${element()}(${index()}, (${number()} || 0) % 1e9${byteOrder()});`,
    () => pick([`${object()}[symbol] = ${number()};`, `see({ x: 1, [symbol]: ${number()} }[symbol]);`, `weak.set(${pick(objects)}, ${number()});`]),
    () => `switch (typeof ${pick([leaf, object, list])()}) { case "number": ${block()} case "object": see(1); break; case "string": case "other": see(2); }`,
    () => `switch (text.slice(${random(3)}) + "cd") { case "abcdcd": ${block()} break; case "bcdcd": see(1); case "cdce": see(2); }`,
    ...some(mayYield ? 8 : 0, () => () => pick([`yield ${number()};`, `${pick(numbers)} = (yield ${number()}) ?? 1;`, `if (${condition()}) yield ${object()};`, `yield* ${iterable()};`])),
    ...some(mayAwait ? 8 : 0, () => () => `${pick(numbers)} = await ${pick([number, number, () => `soon(${number()})`, () => `slowly(${number()})`, object])()};`),
    () => `if (turn === trigger) change();`,
  ])();

  const functions = some(FUNCTION_COUNT, (at) => {
    [current, numbers, objects, mayYield] = [at, ["a", "b"], ["o"], random(3) === 0];
    // The last function's result is awaited.
    mayAwait = !mayYield && at === FUNCTION_COUNT - 1 && random(2) === 0;
    const [parameters, body] = ["a, b, o, list, typed, text", some(2 + random(5), statement).join("\n")];
    const whole = `(${parameters}) {${random(2) ? '"use strict";' : ""} if (--fuel < 0) return 0;\n${body}\nreturn ${number()};\n}`;
    if (!mayYield) return `${mayAwait ? "async " : ""}function f${at}${whole}`;
    return `function* g${at}${whole}\nfunction f${at}(${parameters}) { return ${pick(["byLoop", "byHand"])}(g${at}(${parameters})); }`;
  });
  const value = () => pick(pick([INTS, INTS, DOUBLES, OTHERS]));
  const change = () => pick([
    ...some(5, () => () => `${pick(["first", "second", "captured", "shared", `items[${random(6)}]`, `subject.${pick(KEYS)}`, `base.${pick(KEYS)}`])} = ${value()}`),
    ...some(3, () => () => `subject = ${pick([...OBJECTS, "proxy", "tricky", '"text"'])}`),
    () => `${pick(["A", "B", "Old"])}.prototype.m = function (n) { return n + ${random(9)}; }`,
    () => `${pick(["A.prototype", "B.prototype", "subject", "Object.prototype"])}[${pick(['"valueOf"', '"toString"', "Symbol.toPrimitive"])}] = function () { return ${pick(["this.y", "this.z", "captured++"])}; }`,
    () => `map.clear()`,
    () => `${pick(["Object", "Array"])}.prototype[Symbol.toStringTag] = "Standard"`,
    () => `Promise.resolve().then(() => see(captured++)).then(() => see(captured++))`,
    () => `big = ${pick([...BIGINTS, "2n ** 5000n", "3"])}`,
    () => `counter.prototype = ${pick(["base", "Object.create(counter.prototype)", "3"])}`,
    () => `Object.getPrototypeOf(${pick(["set.values()", "[].values()", "counter.prototype"])}).next = () => ({ done: --fuel < 50, value: 3 })`,
    () => `Object.defineProperty(${pick(["base", "A.prototype"])}, symbol, { set(value) { see(value); } })`,
    () => `Old.prototype = { x: ${value()} }`,
    () => `delete ${pick(["subject.x", "base.x", "items[1]", "A.prototype.m", "B.prototype.m"])}`,
    () => `Object.defineProperty(${pick(["subject", "base", "A.prototype", "Object.prototype"])}, "${pick(KEYS)}", { get() { return captured++; }, set(value) { see(value); }, configurable: true })`,
    () => `Object.setPrototypeOf(${pick(["subject", "A.prototype", "B.prototype", "items", "B"])}, ${pick(["base", "Old.prototype", "Old"])})`,
    () => `Object.${pick(["freeze", "seal", "preventExtensions"])}(${pick(["subject", "items", "base"])})`,
    () => `Object.defineProperty(A, Symbol.hasInstance, { value: () => true })`,
    () => `${pick(["base", "A.prototype", "subject"])}[Symbol.toStringTag] = "Tagged"`,
    () => `Array.prototype[${random(7)}] = ${value()}`,
    () => `Array.prototype[Symbol.iterator] = function* () { yield 9; }`,
    () => `Math.${pick(["abs", "floor", "max"])} = (n) => n`,
    () => `helper = (n) => n * 3`,
    () => `items.length = ${random(5)}`,
    () => `view = new ${pick(TYPED)}Array(${random(8)})`,
    () => `${pick(["view", "constantTyped", "bytes"])}.buffer.transfer()`,
    () => `string = ${pick(['"€uro"', '""', '"a".repeat(20) + string'])}`,
  ])();
  const turns = 30 + random(60);

  return `(function () {
let digest = 0, fuel = 0, turn = 0, captured = 1, later, earlier = () => 0;
const fixed = ${pick(INTS)}, trigger = ${random(turns)}, symbol = Symbol(), map = new Map([[1, 2], [2, 0.5]]), set = new Set([0, "a"]);
globalThis.shared = 2;
function see(value) {
  const isObject = typeof value === "object" && value !== null;
  const text = value instanceof Error ? value.name + value.message : isObject ? Object.keys(value).map((key) => key + typeof value[key] + (typeof value[key] === "number" ? value[key] : "")).join() : Object.is(value, -0) ? "-0" : typeof value === "function" ? "function" : String(value);
  for (let at = 0; at < text.length && at < 200; at++) digest = (Math.imul(digest, 31) + text.charCodeAt(at)) | 0;
}
class A {
  #secret = 3;
  constructor(x, y) { this.x = x; this.y = y; }
  m(n) { return this.x + n; }
  valueOf() { return this.x; }
  toString() { return this.y; }
  get total() { return this.x - this.y; }
  set total(value) { this.y = value; }
  get secret() { return this.#secret; }
  set secret(value) { this.#secret = value; }
}
class B extends A {
  constructor(x, y) { super(y, x); this.z = 1; }
  m(n) { return super.m(n) * 2; }
}
class Heir extends B {}
class Relay extends Heir { constructor(...values) { super(...values, 1); } }
const relay = (...values) => rest(...values) + sum(1, ...values);
const soon = async (n) => n, slowly = async (n) => { if ((await n) === 7) throw n; return n; };
function Old(x, y) { this.x = x; this.y = y; }
Old.prototype.m = function (n) { return n | this.y; };
function Wrapper() { return this.start.apply(this, arguments); }
Wrapper.prototype.start = function (x, y) { this.x = x; this.y = y; if (x === 7) return base; };
function sum() { let total = 0; for (let at = 0; at < arguments.length; at++) total += arguments[at]; return total; }
function nth() { "use strict"; const last = arguments[arguments.length - 1]; see(last); return arguments[last & 3]; }
const opaque = [new Proxy(sum, {}), new Proxy(nth, {})];
function* counter(n) { for (let at = 0; at < 3; at++) yield n + at; }
function countdown() { let left = 3; return { [Symbol.iterator]() { return this; }, next: () => (turn & 4 ? { done: --left < 0 ? 1 : 0, value: left } : { value: left, done: --left < 0 }) }; }
function byLoop(generator) { let count = 0; for (const item of generator) { see(item); if (++count > 9 + (turn & 15)) break; } return count; }
function byHand(generator) {
  for (let count = 0; ; count++) {
    const { value, done } = generator[count > 20 || (count === 2 && turn % 5 === 0) ? (turn & 1 ? "throw" : "return") : "next"](count);
    see(value);
    if (done || count > 25) return count;
  }
}
const kept = (function* () { for (let total = 0; ; ) for (let at = 0; at < 3; at++) total = (total + Number(typeof (yield total + at) === "number")) & 255; })();
const bytes = new DataView(new ArrayBuffer(12)), words = new ${pick(["BigInt64", "BigUint64"])}Array(2), weak = new WeakMap();
const boundSum = sum.bind(null, 1), boundMethod = Old.prototype.m.bind({ y: 4 }), uncurried = Function.prototype.call.bind(A.prototype.m);
let big = 5n;
const rest = (head, ...tail) => tail.length + (tail[0] ?? head), pair = (n) => [n, 1], isSmall = (n) => n < 4;
let helper = (n) => n + 1;
const base = { x: 8, y: 9 }, tricky = { valueOf: () => captured++ }, proxy = new Proxy([4, 5], {}), constantTyped = new ${pick(TYPED)}Array([1, 2, 3, 4]);
let first = 1, second = 2, subject = ${pick(OBJECTS)}, items = [1, 2, 3, 4], view = new ${pick(TYPED)}Array([5, 6, 7, 200]), string = "abcd";
const others = [${some(1 + random(3), () => pick(OBJECTS))}];
${functions.join("\n")}
function change() { try { ${change()}; } catch (error) { see(error); } }
(async () => {
for (; turn < ${turns}; turn++) {
  fuel = 60;
  ${some(random(5), () => `if (turn === ${10 + random(turns)}) try { ${change()}; } catch (error) { see(error); }`).join("\n  ")}
  for (let left = ${repeats}; left > 0; left--, fuel = 60) try { see(${mayAwait ? "await " : ""}f${FUNCTION_COUNT - 1}(first, ${pick(["second", "turn"])}, ${pick(["subject", "turn & 1 ? subject : others[turn % others.length]"])}, items, view, string)); } catch (error) { see(error); }
}
[captured, shared, subject, items, base].forEach(see);
})().catch((error) => { digest = error.message; });
return () => digest;
})()`;
});
