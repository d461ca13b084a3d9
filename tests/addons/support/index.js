// What the programs share. They run in a folder that has the compiled addons.

const assert = require("assert");
const { spawnSync } = require("child_process");
const path = require("path");

const STATUSES = `ok invalid_arg object_expected string_expected name_expected function_expected number_expected boolean_expected array_expected
  generic_failure pending_exception cancelled escape_called_twice handle_scope_mismatch callback_scope_mismatch queue_full closing
  bigint_expected date_expected arraybuffer_expected detachable_arraybuffer_expected would_deadlock no_external_buffers cannot_run_js`.split(/\s+/);

const fileOf = (name) => path.resolve(`${name}.node`);

/** `thrown` is the pending exception's class or code, if there should be one. */
function fails(outcome, status, thrown = undefined) {
  assert.equal(STATUSES[outcome?.status], status);
  if (typeof thrown === "function") assert.equal(outcome.thrown?.constructor, thrown);
  else assert.equal(outcome.thrown?.code, thrown);
}

/** Runs a function's source in another process, with the addon as its argument. */
function inChild(body, { flags = [], name = "addon" } = {}) {
  return spawnSync(process.execPath, [...flags, "-e", `(${body})(require(${JSON.stringify(fileOf(name))}))`], { encoding: "utf8" });
}

/** Fails the program if it ends before the function does. */
function finishes(body) {
  process.exitCode = 1;
  body().then(() => (process.exitCode = 0));
}

module.exports = { STATUSES, addon: require(fileOf("addon")), fails, fileOf, finishes, inChild, same: assert.deepStrictEqual };
