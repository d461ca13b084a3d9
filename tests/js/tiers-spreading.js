// Spread arguments and elements, run often enough to reach every tier, and then put through what is rare for them.
const TURNS = 60;
const list = (...values) => values;

function warm(action) {
  for (let turn = 0; turn < TURNS; turn++) action(turn);
}

test("a rest parameter is passed on whole, with more before and after it", () => {
  const relay = (...values) => list(0, ...values, ...values, 9);
  warm((turn) => {
    same([relay(), relay(turn, 1)], [[0, 9], [0, turn, 1, turn, 1, 9]]);
    same(list(...[turn, , 2]), [turn, undefined, 2]);
    same(1 in [...[turn], , ...[2]], false);
  });
});

test("an array that is changed after it was made is spread as it is then", () => {
  function changed(turn, ...values) {
    const copy = [...values];
    values.push(turn);
    values[0] = "first";
    return list(...copy, ...values);
  }
  warm((turn) => same(changed(turn, 1, 2), [1, 2, "first", 2, turn]));
});

test("lists of every length arrive whole", () => {
  const call = (values) => list(...values);
  warm((turn) => same(call([turn]), [turn]));
  for (const length of [0, 1, 31, 32, 33, 64, 65, 5000]) {
    const values = Array.from({ length }, (_, index) => index);
    same(call(values), values);
  }
  same([call(Array(2)), call("ab"), call(new Set([1]))], [[undefined, undefined], ["a", "b"], [1]]);
  throws(() => call(7), TypeError);
});

test("a default constructor passes on its arguments and `new.target`, through an exit too", () => {
  class Base {
    constructor(left, right) {
      Object.assign(this, { target: new.target });
      this.sum = left + right;
      if (left === "other") return list;
    }
  }
  class Middle extends Base {}
  class Last extends Middle {}
  const make = (left) => new Last(left, 1);
  warm((turn) => same([make(turn).sum, make(turn).target], [turn + 1, Last]));
  same([make(0.5).sum, make("a").sum, make("other")], [1.5, "a1", list]);
  assert(make(2 ** 31 - 1) instanceof Last);
  throws(() => make(Symbol()), TypeError);
});

test("what cannot be called or constructed is refused", () => {
  const [call, construct] = [(callee, ...values) => callee(...values), (callee, ...values) => new callee(...values)];
  warm((turn) => same([call(list, turn), construct(Array, turn, 1)], [[turn], [turn, 1]]));
  throws(() => call({}, 1), TypeError, "callee is not a function");
  throws(() => construct(list, 1), TypeError, "callee is not a constructor");
});

test("a stack trace through a spread construction names it as one", () => {
  function Traced() {
    this.stack = new Error().stack;
  }
  const relay = (...values) => new Traced(...values);
  const spread = (values) => new Traced(...values);
  warm((turn) => [relay(turn), spread([turn])].forEach(({ stack }) => assert(/at new Traced .*\n.*at (relay|spread) /.test(stack), stack)));
});

test("endless recursion through a spread overflows the stack", () => {
  const again = (...values) => 1 + again(...values);
  throws(() => again(...Array(30).fill(0)), RangeError);
});

test("a changed iterator of arrays is obeyed by code that is already hot", () => {
  const relay = (...values) => list(...values);
  const copy = (...values) => [0, ...values];
  warm((turn) => same([relay(turn), copy(turn)], [[turn], [0, turn]]));
  const original = Array.prototype[Symbol.iterator];
  Array.prototype[Symbol.iterator] = function* () {
    yield "other";
  };
  const results = [relay(1), copy(1)];
  Array.prototype[Symbol.iterator] = original;
  same(results, [["other"], [0, "other"]]);
});

test("Reflect.apply passes a fresh list on, and still checks its function", () => {
  class Receiver {
    static receive(...values) {
      return [this, ...values];
    }
  }
  const { receive } = Receiver;
  const literal = (callee, turn) => Reflect.apply(callee, turn, [1, turn]);
  const relay = (...values) => Reflect.apply(receive, null, values);
  const nested = (turn) => Reflect.apply(Reflect.apply, undefined, [receive, turn, [turn]]);
  warm((turn) => same([literal(receive, turn), relay(turn, 2), nested(turn)], [[turn, 1, turn], [null, turn, 2], [turn, turn]]));
  throws(() => literal({}, 0), TypeError);
  throws(() => literal(class {}, 0), TypeError);
});

test("an elision is spread as undefined, even if a yield came after it", () => {
  function* spreads() {
    const holed = [, yield];
    return [[...holed], list(...[, yield]), Reflect.apply(list, null, [, yield]), list.apply(null, [, yield]), [...[...list(), , yield]]];
  }
  warm((turn) => {
    const running = spreads();
    let step = running.next();
    while (!step.done) step = running.next(turn);
    for (const values of step.value) same(Object.entries(values), [["0", undefined], ["1", turn]]);
  });
});
