// Given the compiled `calls.c`, prints the nanoseconds of processor time that each kind of call takes. The rows of
// `xtask/src/bench/addon.rs` are in this order.

const { nothing, add, copyText, firstByte, makePoint, callBack, Counter } = require(process.argv[2]);

const [ROUNDS, CALLS] = [10, 100_000];
const [bytes, counter, one] = [Buffer.alloc(100, 1), new Counter(), () => 1];

/** Each loop is written out, so that its call site sees one function. Each gives a sum that must come to `CALLS`. */
const LOOPS = [
  (sum) => { for (let i = 0; i < CALLS; i++) sum += nothing() ?? 1; return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum = add(sum, 1); return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += copyText("a short line of text").length / 20; return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += firstByte(bytes); return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += makePoint(1).y; return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += callBack(one); return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += Math.sign(counter.next()); return sum; },
  (sum) => { for (let i = 0; i < CALLS; i++) sum += new Counter().next(); return sum; },
];

async function main() {
  for (const loop of LOOPS) {
    const start = process.cpuUsage();
    for (let round = 0; round < ROUNDS; round++) {
      if (loop(0) !== CALLS) throw new Error(`The wrong sum from ${loop}`);
      // Finalizers run between turns, and count too.
      await new Promise(setImmediate);
    }
    const { user, system } = process.cpuUsage(start);
    console.log(((user + system) * 1000) / (ROUNDS * CALLS));
  }
}

main();
