// The first seeds of the fuzzers in `fuzz/frames`, which must also still reach each of their outcomes.

const assert = require("node:assert/strict");
const { fuzz } = require("../../fuzz/frames/run.js");
const { runCases } = require("./support/cases.js");

const CASE_COUNT = 100;

async function reaches(target, expected) {
  const outcomes = await fuzz(target, 1, (count) => count < CASE_COUNT);
  assert.deepEqual(expected.filter((outcome) => !(outcome in outcomes)), []);
}

runCases({
  http2: () => reaches("http2", ["client ended", "client survived", "server ended", "server survived"]),
  websocket: () => reaches("websocket", ["refused", "sound", "survived"]),
});
