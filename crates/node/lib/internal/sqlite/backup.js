// `sqlite.backup`. It copies some pages in each turn of the event loop, and the source can be used in between.

const native = binding("sqlite");
const { codedError } = require("internal/errors");
const loop = require("internal/loop");
const { Timeout } = require("internal/schedule");
const { Code, expect, readOptions, sqliteError, toLocation, wrongType } = require("internal/sqlite/checks");
const { Connection } = require("internal/sqlite/connection");
const { connectionOf } = require("internal/sqlite/database");

/** Milliseconds before trying again, while another connection has a lock. */
const RETRY_DELAY = 10;

const nextTurn = () => new Promise((resolve) => loop.defer(resolve));
const pause = () => new Promise((resolve) => void new Timeout(resolve, RETRY_DELAY, [], false));

async function copyAll(source, handle, { rate, progress }) {
  for (let isLocked = false; ; ) {
    await (isLocked ? pause() : nextTurn());
    source.use();
    const [code, remainingPages, totalPages] = native.copyPages(handle, rate);
    if (code === Code.DONE) return totalPages;
    isLocked = code === Code.BUSY || code === Code.LOCKED;
    if (code === Code.OK) progress?.({ totalPages, remainingPages });
    else if (!isLocked) throw sqliteError(code);
  }
}

async function run(source, location, settings) {
  const target = new Connection(undefined, location, false);
  let handle;
  try {
    handle = target.check(native.startBackup(source.use(), settings.source, target.handle, settings.target));
    return await copyAll(source, handle, settings);
  } finally {
    if (handle !== undefined) native.end(handle);
    target.close();
  }
}

function backup(sourceDb, path, options = undefined) {
  const source = connectionOf(expect.object(sourceDb, "sourceDb"));
  if (source === undefined) throw wrongType('The "sourceDb" argument must be an instance of Database.');
  const location = toLocation(path);
  const settings = readOptions(options, { source: "main", target: "main", rate: 100 }, { progress: "function" });
  if (settings.rate === 0) throw codedError(RangeError, "ERR_OUT_OF_RANGE", 'The "options.rate" argument must not be zero.');
  return run(source, location, settings);
}

module.exports = { backup };
