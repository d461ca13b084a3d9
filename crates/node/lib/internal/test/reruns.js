// `--test-rerun-failures`: a file that lists, for each attempt, the tests that have passed. Those do not run again.

const fs = require("fs");
const path = require("path");
const { invalidValue } = require("internal/errors");
const { parseJson, readText } = require("internal/modules/files");

class Reruns {
  #file;
  #folder;
  #attempts;
  #passed = {};
  /** By nesting: the records of the tests whose parent has yet to be reported. */
  #children = [];
  /** How often each place has declared a test, as a loop does. */
  #declarations = new Map();

  constructor(file, folder) {
    this.#file = path.resolve(folder, file);
    this.#folder = folder;
    this.#attempts = fs.existsSync(this.#file) ? parseJson(readText(this.#file), this.#file) : [];
    if (!Array.isArray(this.#attempts)) throw invalidValue("--test-rerun-failures", file, "is not a valid rerun file");
    this.attempt = this.#attempts.length;
  }

  /** A place is not enough, since a helper may declare tests for several parents, some of which do not run again. */
  #keyOf({ name, location, parent }) {
    const place = `${path.relative(this.#folder, location?.file ?? "")}:${location?.line}:${location?.column}`;
    const scope = parent.rerunKey ?? path.relative(this.#folder, parent.root.entryFile ?? "");
    const key = `${scope} > ${place} ${name}`;
    const count = this.#declarations.get(key) ?? 0;
    this.#declarations.set(key, count + 1);
    return count === 0 ? key : `${key}:(${count})`;
  }

  earlierPassOf(test) {
    test.rerunKey = this.#keyOf(test);
    return this.#attempts.at(-1)?.[test.rerunKey];
  }

  /** Reports the children that a test had when it passed, without running anything. */
  async replay(test) {
    const { Suite, Test } = require("internal/test/test");
    test.hasStarted = true;
    for (const record of test.earlierPass.children) {
      const child = new (record.type === "suite" ? Suite : Test)(test, record.name, {}, () => {}, record.location);
      child.earlierPass = record;
      await test.adopt(child);
    }
  }

  note(type, { name, nesting, line, column, file, details, rerunKey, skip, todo }) {
    const children = this.#children.splice(nesting + 1)[0] ?? [];
    if (type === "test:fail" || skip || todo || rerunKey === undefined) return;
    const { duration_ms, passed_on_attempt = this.attempt } = details;
    this.#passed[rerunKey] = { name, type: details.type, location: { line, column, file }, children, passed_on_attempt, duration_ms };
    (this.#children[nesting] ??= []).push(this.#passed[rerunKey]);
  }

  save() {
    fs.writeFileSync(this.#file, JSON.stringify([...this.#attempts, this.#passed], null, 2));
  }
}

module.exports = { Reruns };
