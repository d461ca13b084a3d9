// Math, Number and BigInt at their edges.

test("rounding", () => {
  same([NaN ** 0, 10 ** -308, 10 ** -323, 1e160 ** -2, (-2) ** -1075, 4e300 ** -0.5], [1, 1e-308, 1e-323, 1e-320, -0, 5e-151]);
  same([0.49999999999999994, -0.5, 2.5, -2.5, 2 ** 52 + 1].map(Math.round), [0, -0, 3, -2, 2 ** 52 + 1]);
  same([Math.max(-0, 0), Math.min(0, -0), Math.max(NaN, 1), Math.min()], [0, -0, NaN, Infinity]);
  same(
    [Math.hypot(3e200, 4e200) / 1e200, Math.hypot(NaN, -Infinity), Math.hypot(NaN, 0), Math.hypot(-0)],
    [5, Infinity, NaN, 0],
  );
  same(
    [(2.5).toFixed(0), (1.005).toFixed(2), (99.5).toPrecision(2), (-1e-7).toFixed(2)],
    ["3", "1.00", "1.0e+2", "-0.00"],
  );
});

test("random numbers are spread over the unit interval", () => {
  const tenths = new Set(Array.from({ length: 2000 }, () => Math.floor(Math.random() * 10)));
  same([...tenths].sort(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

test("BigInt", () => {
  same(
    [BigInt.asIntN(8, 255n), BigInt.asUintN(64, -1n), BigInt.asIntN(0, 5n), BigInt.asIntN(70, 2n ** 69n)],
    [-1n, 2n ** 64n - 1n, 0n, -(2n ** 69n)],
  );
  same(
    [Number(2n ** 53n + 1n), Number((2n ** 53n + 1n) * 2n ** 64n + 1n), Number(10n ** 400n)],
    [2 ** 53, (2 ** 53 + 2) * 2 ** 64, Infinity],
  );
  same([BigInt(1e21), (-255n).toString(16)], [10n ** 21n, "-ff"]);
  same(BigInt(String(7n ** 20_000n)) === 7n ** 20_000n, true);
  throws(() => BigInt(1.5), RangeError, "The number 1.5 cannot be converted to a BigInt because it is not an integer");
});

test("exp(1) is e", () => same(Math.exp(1), Math.E));
