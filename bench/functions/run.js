// Times the cases of `areas/`, and prints JSON. docs/testing.md has the method.
//
//   run.js AREA [FILTER...]   Nanoseconds of CPU time for each case whose name contains a filter, or for all
//   run.js --uncovered        The public functions that have no case
//
// An area exports `fixed()`, `sized(n)` or both. Each returns a table: for each namespace, its cases by name. The first word
// of a case's name is the function that it times. A case is called with a counter, and returns its result or a promise.
"use strict";
const { measure } = require("./measure.js");
const { uncovered } = require("./uncovered.js");
const { readdirSync } = require("node:fs");

const [SMALL, LARGE] = [10, 10_000];

/** @returns {Map<string, Function[]>} Each case by its full name, with a function for each size. */
function casesOf(/** @type {string} */ area) {
  const { fixed, sized } = require(`./areas/${area}`);
  const cases = new Map();
  for (const table of [fixed?.(), sized?.(SMALL), sized?.(LARGE)]) {
    for (const [namespace, members] of Object.entries(table ?? {})) {
      for (const [member, run] of Object.entries(members)) {
        const name = `${namespace}.${member}`;
        cases.set(name, [...(cases.get(name) ?? []), run]);
      }
    }
  }
  return cases;
}

async function time(/** @type {string} */ area, /** @type {string[]} */ filters) {
  const [times, failures] = [{}, {}];
  for (const [name, sizes] of casesOf(area)) {
    if (filters.length > 0 && !filters.some((filter) => name.includes(filter))) continue;
    try {
      const figures = [];
      for (const run of sizes) figures.push(await measure(run));
      times[name] = figures;
    } catch (error) {
      failures[name] = String(error);
    }
  }
  return { times, failures };
}

const print = (/** @type {unknown} */ value) => console.log(JSON.stringify(value));
const [area, ...filters] = process.argv.slice(2);
if (area === undefined) {
  console.error("Usage: run.js AREA [FILTER...], or run.js --uncovered");
  process.exitCode = 1;
} else if (area === "--uncovered") {
  print(uncovered(readdirSync(`${__dirname}/areas`).flatMap((file) => [...casesOf(file).keys()])));
} else {
  time(area, filters).then(print);
}
