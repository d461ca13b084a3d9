import js from "@eslint/js";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  // Inputs whose exact text, errors included, is what a test is about.
  { ignores: ["target/", "crates/*/tests/**/*.js", "crates/*/tests/**/*.mjs"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    languageOptions: { globals: readonly("console", "queueMicrotask") },
  },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs" },
  },
  {
    // These programs probe the language's corners, which is what most of the recommended rules warn about.
    files: ["tests/js/**", "tests/image/**"],
    languageOptions: { globals: readonly("assert", "same", "throws", "test", "gc") },
    rules: {
      ...Object.fromEntries(Object.keys(js.configs.recommended.rules).map((rule) => [rule, "off"])),
      "no-undef": "error",
    },
  },
];
