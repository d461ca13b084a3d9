// What a building program takes from its process: variables, the working folder and random bytes. A snapshot that kept one would
// give it to every start, so the build fails unless `--snapshot-keep` allows that.

const { markedCopy } = binding("engine");
const options = require("internal/options");
const { callerPlace } = require("internal/snapshot/resources");
const { callSitesBelow } = require("internal/util/call-sites");

/** The engine's `Remains`. */
const [NOTHING, ITSELF] = [0, 2];

/** @type {Map<string, string>} By name and place, the string that was last handed out. */
const handedOut = new Map();
/** @type {{ name: string, place: string, mark: number }[]} `name` is as the option has it. */
let reads = [];
/** @type {string | undefined} Where random bytes were first drawn. */
let firstDraw;
/** @type {string[]} */
let allowed = [];

const keepList = () => options.allOf("snapshot-keep").flatMap((list) => list.split(","));
const isAllowed = (name) => keepList().some((item) => item === name || (item === "env" && name.startsWith("env.")));

/** The files of the functions that call back, and of those that a program may give them as they are. */
const SCHEDULER = /^node:(?:events|internal\/(?:ticks|schedule))$/;
const CALLBACK = /^node:(?:process|fs|crypto|internal\/(?:host|snapshot\/|path\/|url\/|crypto\/|webcrypto\/))/;
const FRAMES_TO_SCHEDULER = 16;

/** With `promise.then(process.cwd)`, none of the program is on the stack, and the runtime is not reading for itself either. */
function placeOfRead() {
  const place = callerPlace();
  if (place !== undefined) return place;
  const files = callSitesBelow(placeOfRead, FRAMES_TO_SCHEDULER).map((site) => site.getFileName()).filter(Boolean);
  return SCHEDULER.test(files.find((file) => !CALLBACK.test(file))) ? "a place where the function was itself given as a callback" : undefined;
}

/** Gives the string to hand to the program. What the runtime reads for itself, with none of the program running, is its to drop. */
function noteRead(name, value) {
  const place = typeof value === "string" && value !== "" && !isAllowed(name) ? placeOfRead() : undefined;
  if (place === undefined) return value;
  const key = `${name}\0${place}`;
  if (handedOut.get(key) !== value) {
    const [copy, mark] = markedCopy(value);
    handedOut.set(key, copy);
    reads.push({ name, place, mark });
  }
  return handedOut.get(key);
}

/** For what the runtime has made of a path by a way that loses the mark. A relative path brings in the working folder. */
const noteResolved = (given, result) => (`${given}`.startsWith("/") ? result : noteRead("cwd", result));

function noteRandom() {
  if (!isAllowed("random")) firstDraw ??= placeOfRead();
}

/** The program has finished. From now on, only it can keep the strings alive. */
function stopNoting() {
  handedOut.clear();
  allowed = keepList();
}

/**
 * Gives why the heap may not be saved, or `undefined`.
 * @param {number[]} remains By each mark's number.
 */
function explainFrozen(remains) {
  const lines = new Map(firstDraw === undefined ? [] : [["random", `secure random bytes, drawn at ${firstDraw}`]]);
  for (const [name, group] of Map.groupBy(reads.filter(({ mark }) => remains[mark] !== NOTHING), (read) => read.name)) {
    // Where only its text is left, any of the reads may be the cause.
    const certain = group.filter(({ mark }) => remains[mark] === ITSELF);
    const places = new Set((certain.length > 0 ? certain : group).map(({ place }) => place));
    lines.set(name, `process.${name === "cwd" ? "cwd()" : name}, read at ${[...places].join(" and at ")}`);
  }
  const remedy = `Do that after the restore, in the main function. Or allow it with --snapshot-keep=${[...allowed, ...lines.keys()]}`;
  [reads, firstDraw, allowed] = [[], undefined, []];
  return lines.size === 0 ? undefined : `every start would have this process's:${[...lines.values()].map((line) => `\n  ${line}`).join("")}\n${remedy}`;
}

module.exports = { explainFrozen, noteRandom, noteRead, noteResolved, stopNoting };
