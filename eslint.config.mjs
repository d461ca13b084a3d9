import js from "@eslint/js";
import globals from "globals";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  // The golden inputs are compiled and never run, so they are full of names that nothing defines.
  { ignores: ["**/target/", "crates/bytecode/tests/golden/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    languageOptions: { globals: readonly("console", "queueMicrotask", "WebAssembly") },
  },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs" },
  },
  {
    // The library sees only its own scope: the standard globals as they were, and these. It requires what else it needs.
    files: ["crates/node/lib/**", "crates/web/lib/**"],
    languageOptions: { globals: readonly("binding", "libraryScope") },
    rules: {
      "no-restricted-syntax": ["error", {
        selector: "NewExpression[callee.name='Proxy']:not([arguments.1.properties.0.key.name='__proto__'])",
        message: "Traps are looked up on behalf of the program, so start the handler with `__proto__: null`.",
      }],
    },
  },
  {
    files: ["crates/node/lib/**"],
    languageOptions: { globals: readonly("process") },
  },
  {
    files: ["crates/inspector/src/**"],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["tests/node/**", "fuzz/frames/**", "examples/**", "bench/workers/**", "bench/web/**", "bench/tls/**", "xtask/**", "bench/addon/**", "bench/functions/**", "bench/servers/**", "bench/tools/**", "bench/jetstream.js", "crates/boot/rehearsals/**"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["tests/addons/**"],
    languageOptions: { globals: { ...globals.node, ...readonly("gc") } },
  },
  {
    // A driver is run as one file with the prelude before it, and then a call of what it declares.
    files: ["bench/**"],
    languageOptions: { globals: readonly("LIBRARIES", "TEXTS", "print", "performance") },
    rules: { "no-unused-vars": ["error", { vars: "local", varsIgnorePattern: "^(job|load|text|report)$" }] },
  },
  {
    files: ["bench/libraries/**"],
    languageOptions: { globals: readonly("load", "text") },
  },
  {
    // These programs probe the language's corners, which is what most of the recommended rules warn about.
    files: ["tests/js/**", "crates/cli/tests/**", "tests/image/**"],
    languageOptions: { globals: readonly("assert", "same", "throws", "test", "gc", "wat") },
    rules: {
      ...Object.fromEntries(Object.keys(js.configs.recommended.rules).map((rule) => [rule, "off"])),
      "no-undef": "error",
    },
  },
];
