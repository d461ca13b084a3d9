// A snapshot's build refuses to keep what belongs to the building process.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const { failed, run, succeeded, write } = require("./support/command.js");

const SECRET = "only-the-builder-knows";
const env = { ...process.env, TOKEN: SECRET, MODE: "dev", LEVEL: "production", PIN: "hunter2", WORD: "zebra", DB: "postgres://bob:pa55w0rdxyz@db/x", LIST: "first-key,second-key" };

/** The statements are on line 2. */
function build(statements, ...options) {
  write({ "entry.js": `const path = require("path"); let kept;\n${statements}\nrequire("v8").startupSnapshot.setDeserializeMainFunction(() => console.log(kept));` });
  return run([...options, "--snapshot-blob", "app.blob", "--build-snapshot", "entry.js"], { env });
}

for (const [statements, name] of [
  ["kept = process.env.TOKEN", "env.TOKEN"],
  ["kept = process.env.MODE", "env.MODE"],
  ["kept = `Bearer ${process.env.TOKEN}`", "env.TOKEN"],
  ["kept = JSON.stringify({ token: process.env.TOKEN })", "env.TOKEN"],
  ["kept = Buffer.from(process.env.TOKEN)", "env.TOKEN"],
  ["kept = { [process.env.TOKEN]: true }", "env.TOKEN"],
  ["kept = Buffer.alloc(1 << 20); kept.write(process.env.TOKEN)", "env.TOKEN"],
  ["kept = Buffer.from(new SharedArrayBuffer(64)); kept.write(process.env.TOKEN)", "env.TOKEN"],
  ["kept = require('vm').runInThisContext('() => ' + JSON.stringify(process.env.TOKEN))", "env.TOKEN"],
  ["kept = process.env.TOKEN.slice(7)", "env.TOKEN"],
  ["kept = Buffer.from(process.env.PIN)", "env.PIN"],
  ["kept = JSON.parse(JSON.stringify([process.env.WORD]))", "env.WORD"],
  ["kept = new URL(process.env.DB).password", "env.DB"],
  ["kept = `password=${new URL(process.env.DB).password}`", "env.DB"],
  ["kept = process.env.LIST.split(',')", "env.LIST"],
  ["kept = process.cwd()", "cwd"],
  ["kept = require('url').pathToFileURL('out').href", "cwd"],
  ["kept = require('fs').realpathSync('.')", "cwd"],
  ["kept = require('fs').realpathSync.native('.')", "cwd"],
  ["kept = `${process.cwd()}/out`", "cwd"],
  ["kept = path.resolve('out')", "cwd"],
  ["kept = path.join(process.cwd(), 'out', 'deep')", "cwd"],
  ["crypto.randomUUID()", "random"],
  ["require('crypto').randomBytes(4)", "random"],
  ["require('crypto').randomInt(4)", "random"],
  ["crypto.getRandomValues(new Uint8Array(4))", "random"],
  ["require('crypto').generateKeySync('aes', { length: 128 })", "random"],
  ["crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, true, ['encrypt'])", "random"],
]) {
  const refused = build(statements);
  failed(refused, 1, new RegExp(`at .*entry.js:2:\\d+\\n.*--snapshot-keep=${name}\\n$`));
  assert.ok(!refused.stderr.includes(SECRET) && !fs.existsSync("app.blob"), statements);
}
const DEEP = "a-folder-with/a-long-name/inside";
fs.mkdirSync(DEEP, { recursive: true });
for (const made of ["path.resolve('../out')", "path.dirname(process.cwd())"]) failed(build(`process.chdir("${DEEP}"); kept = ${made}`), 1, /--snapshot-keep=cwd\n$/);
for (const [statements, name] of [
  ["Promise.resolve(8).then(require('crypto').randomBytes)", "random"],
  ["setTimeout(require('crypto').randomFillSync, 0, new Uint8Array(4))", "random"],
  ["Promise.resolve().then(process.cwd).then((folder) => { kept = folder; })", "cwd"],
]) failed(build(statements), 1, new RegExp(`given as a callback\\n.*--snapshot-keep=${name}\\n$`));
failed(build("kept = { ...process.env }", "--snapshot-keep=cwd"), 1, /--snapshot-keep=cwd,.*env\.TOKEN/);
failed(build("", "--snapshot-keep=home"), 9, /takes a list of/);

// What is only looked at, or comes from the program's own text and place, is no obstacle.
const restored = () => succeeded(run(["--snapshot-blob", "app.blob"]));
succeeded(build("kept = [process.env.LEVEL === 'production' && 'production', process.cwd() === __dirname, path.basename(path.join(__dirname, 'data')), process.env.TOKEN.length]; globalThis.place = path.join(__dirname, 'data');"));
assert.equal(restored(), `[ 'production', true, 'data', ${SECRET.length} ]\n`);
succeeded(build("kept = [Object.entries(process.env).length, require('fs').realpathSync('.').length, require('url').pathToFileURL('out').href.length, path.dirname(__dirname)]"));
succeeded(build("kept = [process.env.MODE, process.cwd(), crypto.randomUUID().length].join()", "--snapshot-keep=cwd,random", "--snapshot-keep=env.MODE"));
assert.equal(restored(), `dev,${process.cwd()},36\n`);

// A decoder between characters can be saved, and goes on with its stream.
succeeded(build("const decoder = new TextDecoder(); decoder.decode(Buffer.from('é'), { stream: true }); kept = { [Symbol.for('nodejs.util.inspect.custom')]: () => escape(decoder.decode(Buffer.from('\\ufeffa'))) };"));
assert.equal(restored(), "%uFEFFa\n");
failed(build("kept = new TextDecoder(); kept.decode(Uint8Array.of(0xc3), { stream: true })"), 1, /in the middle of a character/);

// The builder's streams are not terminals, even at one.
write({ "entry.js": "console.log('seen:', process.stdout.isTTY, require('tty').isatty(1), [1])" });
assert.match(succeeded(run(["-qec", '"$GLOWPLUG" --build-snapshot entry.js', "/dev/null"], { env: { ...env, GLOWPLUG: process.execPath } }, "script")), /seen: undefined false \[ 1 \]/);
