// What optimized code does without allocating must behave as if it had.

/** Calls `subject` often enough to be optimized, and never inlined. */
function warm(subject, ...inputs) {
  for (let turn = 0; turn < 60000; turn++) Reflect.apply(subject, null, inputs);
  return subject;
}

test("a loop's variable may turn out to be a number only once a scope is removed", () => {
  const subject = warm((start, count) => {
    let kept = 1, total = 0;
    const read = () => kept;
    for (let turn = 0; turn < count; turn++) {
      total += start * 2;
      Date.now();
      start = read();
    }
    return total;
  }, 3, 5);
  same([subject(3, 5), subject("7", 3), subject(1.5, 2)], [14, 18, 5]);
});

test("a long chain of allocations that only an exit sees", () => {
  const subject = new Function("holder", `let list = [holder]; ${"list = [list];".repeat(9000)} return holder.wanted ? list.length + list.missing : 0;`);
  for (let turn = 0; turn < 5; turn++) subject({ wanted: false });
  same(subject({ wanted: true }), NaN);
});

test("arguments that are only read", () => {
  function describe(first) {
    "use strict";
    let text = `${first}:${arguments.length}`;
    for (let index = 0; index <= arguments.length; index++) text += String(arguments[index]);
    return new.target ? [text] : text;
  }
  for (const [inputs, text] of [[[], "undefined:0"], [[1.5], "1.5:11.5"], [[..."abcdef"], "a:6abcdef"], [[..."abcdefg"], "a:7abcdefg"]]) {
    warm(describe, 1, 2);
    same([Reflect.apply(describe, null, inputs), Reflect.construct(describe, inputs)], [`${text}undefined`, [`${text}undefined`]]);
  }
});

test("an exit makes arguments as they were passed", () => {
  const subject = warm(function () {
    const key = arguments[0] + 0;
    return arguments[key];
  }, 1, "one");
  same([subject(1, "one"), subject(4), subject(2, 0, "two"), subject({ valueOf: () => 1 }, "object")], ["one", undefined, "two", "object"]);
});

test("a short list that is read at any index", () => {
  const subject = warm((index, value) => {
    let total = 0;
    for (const item of [value, 2, value * 0.5]) total += item;
    return [total, "second", value][index];
  }, 1, 3);
  same([0, 1, 2, 3, -1, "length"].map((index) => subject(index, 3)), [6.5, "second", 3, undefined, undefined, 3]);
});

test("a switch on doubles", () => {
  const subject = warm((value) => {
    switch (value) {
      case 0: return "a";
      case 1: return "b";
      case 2: return "c";
      case 3: return "d";
      case 4: return "e";
      default: return "-";
    }
  }, 0.5);
  same([-0, 0.5 * 2, 2.5, 2 ** 32 + 1, NaN, "3", 4].map(subject).join(""), "ab----e");
});

test("each evaluation of a regular expression's literal gives a new object", () => {
  const make = () => /a/g;
  function afterExit(addend) {
    const pattern = /b/y;
    const sum = addend + 1;
    return sum === "x1" ? pattern : pattern.lastIndex;
  }
  for (let turn = 0; turn < 60; turn++) {
    const [first, second] = [make(), make()];
    same([first.test("ba"), first.lastIndex, second.lastIndex, first === second, afterExit(turn)], [true, 2, 0, false, 0]);
  }
  same([String(afterExit("x")), afterExit("x").test("b")], ["/b/y", true]);
});

test("a store keeps its elements and holes through each size, however the array began", () => {
  const starts = [() => [], () => new Array(), () => Array("a", "b"), () => new Array(2), () => ["a", , "c"], () => ({ length: 0 })];
  function fill(list, count) {
    for (let index = list.length + 1; index < count; index++) list[index] = index;
    return list;
  }
  for (let turn = 0; turn < 70; turn++) {
    for (const start of starts) {
      const [first, list] = [start(), fill(start(), turn)];
      const added = Array.from({ length: Math.max(turn - first.length - 1, 0) }, (_, index) => first.length + 1 + index);
      same(Object.entries(list).filter(([key]) => key !== "length"), [...Object.entries(first).filter(([key]) => key !== "length"), ...added.map((index) => [`${index}`, index])]);
    }
    const queue = [1, 2, 3];
    queue.shift();
    for (let index = 0; index < turn; index++) queue.push(index);
    same([queue.length, queue[0], queue[1], queue[turn + 2]], [turn + 2, 2, 3, undefined]);
  }
});

test("a subclass of `Array` gets its own prototype in hot code", () => {
  class List extends Array {}
  for (let turn = 0; turn < 60; turn++) same([new List() instanceof List, new List(turn, 1).length, new List(turn).length], [true, 2, turn]);
});
