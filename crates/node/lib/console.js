// <https://nodejs.org/api/console.html>

const { print } = require("internal/process/stdio");

const printer = (fd) => (...values) => {
  const isPlain = values.length === 1 && typeof values[0] === "string";
  print(fd, `${isPlain ? values[0] : require("internal/inspect/format")(...values)}\n`);
};

module.exports = { log: printer(1), info: printer(1), debug: printer(1), warn: printer(2), error: printer(2) };
