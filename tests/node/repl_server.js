// `node:repl`, on streams of the test's own.

const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const repl = require("node:repl");
const { PassThrough, Writable } = require("node:stream");
const { stripVTControlCharacters } = require("node:util");
const { runCases, turn } = require("./support/cases");

/** `type` gives what is printed in answer. */
function open(options) {
  let printed = "";
  const output = new Writable({ write: (bytes, _encoding, done) => ((printed += bytes), done()) });
  const server = repl.start({ input: new PassThrough(), output, prompt: "", ...options });
  async function type(text) {
    printed = "";
    server.input.write(text);
    for (let count = 0; count < 3; count++) await turn();
    return stripVTControlCharacters(printed);
  }
  return { server, type };
}

runCases({
  async "inputs share a context that is not the program's"() {
    const { server, type } = open();
    server.context.given = 20;
    assert.equal(await type("let kept = given + 1\nkept * 2\n_ + 1\nconsole.log(path.sep)\n"), "undefined\n42\n43\n/\nundefined\n");
    assert.equal(await type("[1,\n2]\n"), "| [ 1, 2 ]\n");
    assert.equal(await type("const late = await (await import('node:path')).sep\nlate\n"), "undefined\n'/'\n");
    assert.equal(globalThis.late, undefined);
    assert.equal(await type(".clear\ntypeof kept\n"), "Clearing context...\n'undefined'\n");
    await Promise.all([once(server, "exit"), type(".exit\n")]);
  },

  async "errors are printed, even those of callbacks"() {
    const { server, type } = open();
    assert.equal(await type("missing\n"), "Uncaught ReferenceError: missing is not defined\n");
    assert.equal(await type("void setImmediate(() => { throw null; })\n"), "undefined\nUncaught null\n");
    assert.match(await type("let a b\n"), /^let a b\n {6}\^\n\nUncaught SyntaxError/);
    assert.match(await type("process.on('uncaughtException', () => {})\n"), /ERR_INVALID_REPL_INPUT/);
    server.close();
    const quiet = open({ handleError: () => "ignore" });
    assert.equal(await quiet.type("missing\n1\n"), "1\n");
    quiet.server.close();
  },

  async "a program brings its own evaluator, writer and commands"() {
    const evaluate = (code, _context, _name, done) => (code.endsWith(";\n") ? done(null, code) : done(new repl.Recoverable()));
    const { server, type } = open({ eval: evaluate, writer: (code) => code.toUpperCase().trim() });
    server.defineCommand("greet", (name) => server.output.write(`hello ${name}`));
    assert.equal(await type("one\ntwo;\n.greet you\n"), "| ONE\nTWO;\nhello you");
    server.close();
  },

  async "strict mode, and leaving out undefined"() {
    const { server, type } = open({ replMode: repl.REPL_MODE_STRICT, ignoreUndefined: true });
    assert.match(await type("let declared\nundeclared = 1\n"), /^Uncaught ReferenceError/);
    server.close();
  },

  async "a terminal has completion, an editor and a history file"() {
    fs.writeFileSync("history", "newer\nolder");
    const { server, type } = open({ terminal: true, preview: true });
    await new Promise((resolve) => server.setupHistory({ filePath: "history", size: 1 }, resolve));
    assert.match(await type("Math.SQRT1"), /SQRT1_2$/);
    await type("\t");
    assert.match(await type("\r"), /0\.7071/);
    assert.equal(fs.readFileSync("history", "utf8"), "Math.SQRT1_2\nolder");
    assert.match(await type(".editor\r6\r* 7\r\x04"), /\n42\n/);
    server.close();
  },

  async "what an input that awaits declares is shared with later ones"() {
    for (const options of [{}, { useGlobal: true }, { replMode: repl.REPL_MODE_STRICT }]) {
      const { server, type } = open({ ...options, ignoreUndefined: true });
      assert.equal(await type("let count = await 0, unset; function bump() { count++ }\nbump(); [count, unset]\n"), "[ 1, undefined ]\n");
      assert.equal(await type("const fixed = await { inner: 1 }; fixed.inner + 1\nawait 1; 2;\n"), "2\n2\n");
      assert.equal(await type("await 1 // a; b\nfor (await 0; false; ) 3\n"), "1\n");
      assert.match(await type("fixed = 2\n"), /TypeError/);
      server.complete("fixed.inn", (error, [choices]) => assert.deepEqual(choices, ["fixed.inner"]));
      assert.equal(await type("const first = await 1, second = await Promise.reject(2)\nfirst\n"), "Uncaught 2\n1\n");
      assert.match(await type("let taken = 1\nlet taken = await 2\n"), /already been declared/);
      assert.equal(await type("var old = 1\nvar old = await (old + 1)\nold\n"), "2\n");
      server.close();
    }
  },
});
