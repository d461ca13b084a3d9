// Turns a terminal's input into "keypress" events.

const { StringDecoder } = require("string_decoder");
const { clearTimeout, setTimeout } = require("timers");

const ESCAPE = "\x1b";
/** How long an escape may wait for the rest of a sequence, in milliseconds. */
const ESCAPE_TIMEOUT = 500;
const DECODING = Symbol("keypress");

const BY_CHARACTER = { "\r": "return", "\n": "enter", "\t": "tab", "\b": "backspace", "\x7f": "backspace", [ESCAPE]: "escape", " ": "space" };
const BY_LETTER = { A: "up", B: "down", C: "right", D: "left", E: "clear", F: "end", H: "home", P: "f1", Q: "f2", R: "f3", S: "f4", Z: "tab" };
const BY_NUMBER = {
  1: "home",
  2: "insert",
  3: "delete",
  4: "end",
  5: "pageup",
  6: "pagedown",
  7: "home",
  8: "end",
  200: "paste-start",
  201: "paste-end",
};
[11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].forEach((number, index) => (BY_NUMBER[number] = `f${index + 1}`));

/** The Linux console's function keys, which follow "[[". */
const BY_CONSOLE_LETTER = { A: "f1", B: "f2", C: "f3", D: "f4", E: "f5" };

/* eslint-disable no-control-regex */
const KEY = /\x1b{1,2}(?<opener>\[\[?|O)(?<parameters>[0-?]*)(?<final>[$@-~])|\x1b{0,2}[^]/uy;
const UNFINISHED = /\x1b{1,2}(?:(?:\[\[?|O)[0-?]*)?$/y;
/* eslint-enable no-control-regex */

/** The modifiers' bits in a sequence's parameter, after one is taken from it. Alt and Meta both count as Meta. */
const [SHIFT, META, CTRL] = [1, 2 | 8, 4];

function describeSequence(sequence, { opener, parameters, final }) {
  // In rxvt, "$" and "^" stand for "~" with Shift and Ctrl, and an arrow's small letter has one of those too.
  const [isNumbered, isSmallArrow] = ["~$^".includes(final), /[a-e]/.test(final)];
  const [number, modifiers = isNumbered ? 1 : number] = parameters.split(";");
  const bits = (Number(modifiers) || 1) - 1;
  const name = isNumbered ? BY_NUMBER[number] : (opener === "[[" ? BY_CONSOLE_LETTER : BY_LETTER)[isSmallArrow ? final.toUpperCase() : final];
  return {
    sequence,
    name: name ?? "undefined",
    ctrl: (bits & CTRL) > 0 || final === "^" || (isSmallArrow && opener === "O"),
    meta: (bits & META) > 0 || sequence[1] === ESCAPE,
    shift: (bits & SHIFT) > 0 || final === "Z" || final === "$" || (isSmallArrow && opener === "["),
    code: opener + (isNumbered ? number : name === undefined ? parameters : "") + final,
  };
}

function describe({ 0: sequence, groups }) {
  if (groups.opener !== undefined) {
    const key = describeSequence(sequence, groups);
    return key.name === "undefined" ? { ...key, ctrl: false, meta: false, shift: false } : key;
  }
  const key = { sequence, name: undefined, ctrl: false, meta: sequence[0] === ESCAPE, shift: false };
  const character = key.meta ? [...sequence].at(-1) : sequence;
  if (Object.hasOwn(BY_CHARACTER, character)) return { ...key, name: BY_CHARACTER[character] };
  if (character <= "\x1a") return { ...key, name: String.fromCharCode(character.charCodeAt(0) + 96), ctrl: true };
  return /^[a-z\d]$/i.test(character) ? { ...key, name: character.toLowerCase(), shift: /[A-Z]/.test(character) } : key;
}

function emitKeypressEvents(stream, owner = {}) {
  if (stream[DECODING]) return;
  stream[DECODING] = true;
  const decoder = new StringDecoder("utf8");
  let [pending, timer] = ["", undefined];

  function emitKeys(text, mayWait) {
    pending = "";
    for (let index = 0; index < text.length; ) {
      KEY.lastIndex = UNFINISHED.lastIndex = index;
      if (mayWait && UNFINISHED.test(text)) {
        pending = text.slice(index);
        timer = setTimeout(() => emitKeys(pending, false), owner.escapeCodeTimeout ?? ESCAPE_TIMEOUT);
        return;
      }
      const key = describe(KEY.exec(text));
      index += key.sequence.length;
      // A tab with more text behind it was pasted, and asks for no completion.
      owner.isCompletionEnabled = index === text.length;
      stream.emit("keypress", key.sequence[0] === ESCAPE ? undefined : key.sequence, key);
    }
  }

  function onData(chunk) {
    if (stream.listenerCount("keypress") === 0) return void stream.removeListener("data", onData).on("newListener", onNewListener);
    clearTimeout(timer);
    emitKeys(pending + decoder.write(chunk), true);
  }

  function onNewListener(type) {
    if (type === "keypress") stream.removeListener("newListener", onNewListener).on("data", onData);
  }

  if (stream.listenerCount("keypress") > 0) stream.on("data", onData);
  else stream.on("newListener", onNewListener);
}

module.exports = { ESCAPE_TIMEOUT, emitKeypressEvents };
