// Fuzzes the readers of frames, which are JavaScript and so give libFuzzer no coverage to follow.
//
//   glowplug fuzz/frames/run.js http2|websocket SECONDS [FIRST_SEED]
//
// A target is a function of a `Random`. It makes a conversation, damages it, and feeds it to the public API over a stream in memory.
// It throws if it finds a fault, and otherwise gives a word for the outcome. An uncaught error or a case that never ends is a fault too.

const { setImmediate: turn } = require("node:timers/promises");
const { Random } = require("./random.js");

const TARGETS = { __proto__: null, http2: require("./http2.js"), websocket: require("./websocket.js") };

/**
 * Runs one case for each seed from `firstSeed`, while `goesOn` allows. Gives how often each outcome came.
 * @type {(name: string, firstSeed: number, goesOn: (count: number) => boolean) => Promise<Record<string, number>>}
 */
async function fuzz(name, firstSeed, goesOn) {
  const outcomes = {};
  let count = 0;
  function reportFault() {
    console.error(`To repeat this case: glowplug fuzz/frames/run.js ${name} 0 ${firstSeed + count}`);
    process.exitCode = 1;
  }
  process.on("exit", reportFault);
  do {
    // Each case starts at the same point of the event loop, so that its seed alone repeats it.
    await turn();
    const outcome = await TARGETS[name](new Random(firstSeed + count));
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  } while (goesOn(++count));
  process.off("exit", reportFault);
  return outcomes;
}

async function main([name, seconds, firstSeed = Date.now() % 2 ** 30]) {
  if (!(name in TARGETS) || !(seconds >= 0) || !Number.isInteger(Number(firstSeed))) {
    console.error(`Usage: glowplug fuzz/frames/run.js ${Object.keys(TARGETS).join("|")} SECONDS [FIRST_SEED]`);
    process.exit(2);
  }
  const deadline = Date.now() + 1000 * seconds;
  const outcomes = await fuzz(name, Number(firstSeed), () => Date.now() < deadline);
  console.log(`${Object.values(outcomes).reduce((sum, count) => sum + count)} cases from seed ${firstSeed}:`, outcomes);
}

if (require.main === module) main(process.argv.slice(2));

module.exports = { fuzz };
