// <https://nodejs.org/api/readline.html>

const { extend } = require("internal/extend");
const { commands } = require("internal/readline/cursor");
const shared = require("internal/readline/interface");
const { emitKeypressEvents } = require("internal/readline/keys");
const promises = require("readline/promises");

function Interface(...args) {
  if (!(this instanceof Interface)) return new Interface(...args);
  shared.Interface.apply(this, args);
}

extend(Interface, shared.Interface, {
  question(query, options, callback) {
    const onAnswer = typeof options === "function" ? options : callback;
    if (typeof onAnswer === "function") shared.ask(this, query, options?.signal, onAnswer, () => {});
  },
});
Interface.prototype.question[Symbol.for("nodejs.util.promisify.custom")] = promises.Interface.prototype.question;

module.exports = { ...commands, Interface, createInterface: (...args) => new Interface(...args), emitKeypressEvents, promises };
