// Prints the nanoseconds that Object.prototype.toString takes on arrays, then on mixed values.
const CALLS = 10_000_000;
const { toString } = Object.prototype;
const arrays = Array.from({ length: 8 }, (_, length) => Array(length).fill(0));
const mixed = [[], {}, 'text', 7, new Date(0), /x/, () => 0, new (class extends Error {})()];

for (const values of [arrays, mixed]) {
  const started = performance.now();
  let length = 0;
  for (let call = 0; call < CALLS; call++) length += toString.call(values[call & 7]).length;
  if (length !== values.reduce((sum, value) => sum + toString.call(value).length * CALLS / 8, 0)) throw new Error('wrong');
  console.log((performance.now() - started) * 1e6 / CALLS);
}
