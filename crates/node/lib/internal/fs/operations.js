// Every operation that has the three forms of `forms.js`.

module.exports = {
  ...require("internal/fs/entries").operations,
  // Some of these replace the plain forms above with ones that may wait.
  ...require("internal/fs/transfers").operations,
  ...require("internal/fs/contents").operations,
  ...require("internal/fs/remove"),
  cp: require("internal/fs/copy").cp,
  *glob(isAsync, patterns, options) {
    return yield* require("internal/fs/glob").glob(isAsync, patterns, options);
  },
  opendir: require("internal/fs/dir").opendir,
};
