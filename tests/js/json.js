// JSON's shortcuts, and what must defeat them.

test("objects with as many members but other keys", () => {
  const text = '[{"a":1,"b":2},{"b":3,"a":4},{"a":5,"a":6},{"a":7,"0":8},{"a":9}]';
  same(JSON.parse(text), [{ a: 1, b: 2 }, { b: 3, a: 4 }, { a: 6 }, { 0: 8, a: 7 }, { a: 9 }]);
  const wide = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`k${index}`, index]));
  same(JSON.parse(JSON.stringify([wide, wide])), [wide, wide]);
});

test("keys of every length, with and without escapes", () => {
  const keys = Array.from({ length: 30 }, (_, length) =>
    ["k", '"', "é", "世"].map((unit) => unit.repeat(length)),
  ).flat();
  const object = Object.fromEntries(keys.map((key, index) => [key, index]));
  const expected = `{${Object.keys(object).map((key) => `${JSON.stringify(key)}:${object[key]}`)}}`;
  same(JSON.stringify([object, object, { 7: 1 }]), `[${expected},${expected},{"7":1}]`);
});

test("an object that changes while it is written", () => {
  const object = { a: { toJSON: () => (delete object.b, (object.c = 4), (object.d = 5), 1) }, b: 2, c: 3 };
  same(JSON.stringify(object), '{"a":1,"c":4}');
});

test("toJSON that arrives late", () => {
  class Point {
    x = 1;
  }
  for (let round = 0; round < 100; round++) same(JSON.stringify([new Point()]), '[{"x":1}]');
  Object.defineProperty(Point.prototype, "toJSON", { get: () => (key) => key });
  same(JSON.stringify([new Point()]), '["0"]');
  same(JSON.stringify(new Proxy({}, { get: (_, key) => key === "toJSON" && (() => 7) })), "7");
});

test("source text", () => {
  const exact = (key, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);
  same(
    JSON.stringify(JSON.parse('{"b":1.0,"2":[12345678901234567890],"b":1e2}', exact)),
    '{"2":[12345678901234567890],"b":1e2}',
  );
  for (const bad of ["", " 1", "{}", "tru"]) throws(() => JSON.rawJSON(bad), SyntaxError);
});

test("strings", () => {
  same(JSON.stringify('\ud800😀\udc00\u001f"\\é'), '"\\ud800😀\\udc00\\u001f\\"\\\\é"');
  for (let length = 0; length < 20; length++) same(JSON.parse(`"${"ÿ".repeat(length)}\\n"`), "ÿ".repeat(length) + "\n");
});

test("depth", () => {
  const text = "[".repeat(50_000) + "]".repeat(50_000);
  const deep = JSON.parse(text);
  throws(() => JSON.parse(text, (key, value) => value), RangeError);
  assert(Array.isArray(deep[0][0]));
  assert(JSON.stringify(deep) === text);
  throws(() => JSON.stringify(0, () => [0]), RangeError);
});

test("deep down, a repeat is a cycle only if it is inside itself", () => {
  const [shared, wrap] = [{ a: undefined, b: [] }, (value, depth) => (depth ? [wrap(value, depth - 1)] : value)];
  same(JSON.stringify(wrap([shared, shared], 50)), `${"[".repeat(51)}{"b":[]},{"b":[]}${"]".repeat(51)}`);
  shared.b.push(shared);
  throws(() => JSON.stringify(wrap(shared, 50)), TypeError);
});

test("a cycle is described", () => {
  const ring = { list: [] };
  ring.list.push({ ring });
  const path =
    "property 'list' -> object with constructor 'Array'\n    |     index 0 -> object with constructor 'Object'";
  const message = `Converting circular structure to JSON\n    --> starting at object with constructor 'Object'\n    |     ${path}`;
  throws(() => JSON.stringify(ring), TypeError, `${message}\n    --- property 'ring' closes the circle`);
});

test("a key that only resembles the one that came here before is read as it is", () => {
  const keys = ['"ab"', '"ab"', '"abc"', '"a"', '"a\\u0062"', '"a\\""', '"a\\""', '"a\\\\"', '"a\\\\"', '"1"', '"1"', '""', '""', '"é"', '"é"'];
  for (const last of ['"z"', '"€"']) {
    const parsed = JSON.parse(`[${[...keys, last].map((key) => `{"first":0,${key}:1}`)}]`);
    same(parsed.map((object) => Object.keys(object).find((key) => key !== "first")), [...keys, last].map((key) => JSON.parse(key)));
  }
  throws(() => JSON.parse('[{"first":0,"a\\n":1},{"first":0,"a\n":1}]'), SyntaxError);
  throws(() => JSON.parse('[{"first":0,"ab":1},{"first":0,"ab'), SyntaxError);
});

test("a character that needs an escape is found at each place in a short string, and nowhere past its end", () => {
  for (let length = 0; length <= 18; length++) {
    const plain = "é".repeat(length);
    // The slice is followed in memory by characters that would need escapes.
    same(JSON.stringify([`${plain}"\n${"\\".repeat(30)}`.slice(0, length)]), `["${plain}"]`);
    for (let place = 0; place < length; place++) {
      for (const [special, escaped] of [['"', '\\"'], ["\\", "\\\\"], ["\x1f", "\\u001f"]]) {
        const [text, written] = [special, escaped].map((middle) => plain.slice(0, place) + middle + plain.slice(place + 1));
        same(JSON.stringify({ [text]: text, "€": text }), `{"${written}":"${written}","€":"${written}"}`);
      }
    }
  }
});

test("a key that differs from the expected one at any place is read as itself", () => {
  for (let length = 1; length <= 18; length++) {
    const usual = "k".repeat(length);
    for (const other of [...Array.from(usual, (_, place) => `${usual.slice(0, place)}x${usual.slice(place + 1)}`), `${usual}k`, usual.slice(1)]) {
      const records = [usual, usual, other].map((key) => ({ id: 1, [key]: 2 }));
      for (const padding of ["", " ".repeat(20)]) same(JSON.parse(JSON.stringify(records) + padding), records);
    }
  }
});
