"use strict";
const { calls, fill, list, numbers, pairs, records, text } = require("../inputs.js");
const [assert, events, path, querystring, url, util, v8, vm] =
  ["assert", "events", "path", "querystring", "url", "util", "v8", "vm"].map((name) => require(`node:${name}`));
const { AsyncLocalStorage, AsyncResource } = require("node:async_hooks");

exports.fixed = () => {
  const [listener, error, emitter] = [() => {}, new Error("a"), new events().on("a", () => {})];
  const [script, context, storage] = [new vm.Script("1 + 1"), vm.createContext({}), new AsyncLocalStorage()];
  const scope = { assert, events, util, vm, emitter, listener, error, context };
  return {
    "node:assert": {
      ...calls("ok equal strictEqual", "assert.NAME(1, 1)", scope),
      ...calls("notEqual notStrictEqual", "assert.NAME(1, 2)", scope),
      ...calls("doesNotThrow doesNotReject", "assert.NAME(async () => {})", scope),
      ifError: () => assert.ifError(null),
      match: () => assert.match("abc", /b/),
      doesNotMatch: () => assert.doesNotMatch("abc", /d/),
      throws: () => assert.throws(() => { throw error; }, { message: "a" }),
      rejects: () => assert.rejects(Promise.reject(error), Error),
      fail: () => assert.throws(() => assert.fail("a")),
    },
    "node:events": {
      ...calls("getEventListeners getMaxListeners listenerCount", "events.NAME(emitter, 'a')", scope),
      once: () => { const promise = events.once(emitter, "b"); emitter.emit("b"); return promise; },
      on: () => events.on(emitter, "b").return(),
      addAbortListener: () => events.addAbortListener(new AbortController().signal, listener),
      setMaxListeners: () => events.setMaxListeners(10, emitter),
    },
    "node:events.prototype": {
      constructor: () => new events(),
      ...calls("emit listeners rawListeners listenerCount eventNames getMaxListeners", "emitter.NAME('a')", scope),
      ...calls("on prependListener", "emitter.NAME('b', listener).off('b', listener)", scope),
      ...calls("once prependOnceListener", "emitter.NAME('b', listener).emit('b')", scope),
      ...calls("off removeAllListeners", "emitter.on('b', listener).NAME('b', listener)", scope),
      setMaxListeners: () => emitter.setMaxListeners(10),
    },
    "node:util": {
      ...calls("promisify callbackify", "util.NAME(listener)", scope),
      ...calls("getSystemErrorName getSystemErrorMessage getSystemErrorMap", "util.NAME(-2)", scope),
      deprecate: () => util.deprecate(listener, "a"),
      format: (i) => util.format("%s has %d: %j", "a", i, [1]),
      formatWithOptions: (i) => util.formatWithOptions({ colors: true }, "%O", { i }),
      debuglog: () => util.debuglog("a")("b"),
      getCallSites: () => util.getCallSites(),
      inherits: () => util.inherits(function () {}, events),
      styleText: () => util.styleText("red", "a", { validateStream: false }),
      MIMEType: () => String(new util.MIMEType("text/html; charset=utf-8")),
    },
    "node:util.types": calls(Object.keys(util.types).join(" "), "types.NAME(emitter)", { types: util.types, emitter }),
    "node:url": {
      ...calls("domainToASCII domainToUnicode", "url.NAME('español.example')", { url }),
      urlToHttpOptions: () => url.urlToHttpOptions(new URL("https://example.com/a?b")),
    },
    "node:vm": {
      ...calls("runInThisContext compileFunction", "vm.NAME('1 + ' + i)", scope),
      runInContext: (i) => vm.runInContext(`1 + ${i}`, context),
      runInNewContext: () => vm.runInNewContext("1"),
      createContext: () => vm.createContext({}),
      isContext: () => vm.isContext(context),
    },
    "node:vm.Script.prototype": { runInThisContext: () => script.runInThisContext(), runInContext: () => script.runInContext(context) },
    "node:v8": calls("getHeapStatistics getHeapSpaceStatistics", "v8.NAME()", { v8 }),
    "node:async_hooks.AsyncResource.prototype": { runInAsyncScope: () => new AsyncResource("a").runInAsyncScope(listener) },
    "node:async_hooks.AsyncLocalStorage.prototype": { run: (i) => storage.run(i, listener), getStore: () => storage.getStore() },
  };
};

exports.sized = (n) => {
  const [s, file, data, twin, a] = [text(n), fill("/src/lib/../a.b", n), records(n), records(n), numbers(n)];
  const [fields, href, serialized] = [Object.fromEntries(pairs(n)), `https://example.com${file}?a=b#c`, v8.serialize(data)];
  const [query, escaped, parsed, parts] = [querystring.stringify(fields), querystring.escape(s), url.parse(href), path.parse(file)];
  const [set, twinSet, colored, dotenv] = [new Set(a), new Set(a), fill("\x1b[31mab ", n), query.replaceAll("&", "\n")];
  const [args, different] = [list(n, () => "--flag"), [...twin.slice(0, -1), {}]];
  const paths = (flavor) => ({
    ...calls("basename dirname extname isAbsolute normalize parse resolve toNamespacedPath", "flavor.NAME(file)", { flavor, file }),
    ...calls("join relative", "flavor.NAME(file, '/src/b')", { flavor, file }),
    format: () => flavor.format(parts),
    matchesGlob: () => flavor.matchesGlob(file, "/src/**/*.b"),
  });
  return {
    "node:path.posix": paths(path.posix),
    "node:path.win32": paths(path.win32),
    "node:assert": {
      ...calls("deepEqual deepStrictEqual partialDeepStrictEqual", "assert.NAME(data, twin)", { assert, data, twin }),
      ...calls("notDeepEqual notDeepStrictEqual", "assert.NAME(data, different)", { assert, data, different }),
      "deepStrictEqual of sets": () => assert.deepStrictEqual(set, twinSet),
    },
    "node:util": {
      inspect: () => util.inspect(data, { maxArrayLength: null }),
      "inspect a string": () => util.inspect(s),
      isDeepStrictEqual: () => util.isDeepStrictEqual(data, twin),
      diff: () => util.diff(s, `${s}.`),
      parseArgs: () => util.parseArgs({ args, options: { flag: { type: "boolean" } } }),
      parseEnv: () => util.parseEnv(dotenv),
      stripVTControlCharacters: () => util.stripVTControlCharacters(colored),
      toUSVString: () => util.toUSVString(s),
    },
    "node:querystring": {
      parse: () => querystring.parse(query, "&", "=", { maxKeys: 0 }),
      stringify: () => querystring.stringify(fields),
      escape: () => querystring.escape(s),
      unescape: () => querystring.unescape(escaped),
    },
    "node:url": {
      parse: () => url.parse(href),
      format: () => url.format(parsed),
      resolve: () => url.resolve(href, "../b"),
      pathToFileURL: () => url.pathToFileURL(file),
      fileURLToPath: () => url.fileURLToPath(`file://${file}`),
    },
    "node:v8": { serialize: () => v8.serialize(data), deserialize: () => v8.deserialize(serialized) },
  };
};
