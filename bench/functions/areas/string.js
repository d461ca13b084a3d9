"use strict";
const { calls, drain, fill, numbers, text, wideText } = require("../inputs.js");

exports.sized = (n) => {
  const [s, twin, wide, blank] = [text(n), text(n), wideText(n), fill(" ", n)];
  const [codes, encoded, escaped, base64] = [numbers(n), encodeURIComponent(wide), escape(wide), btoa(s)];
  const raw = s.split(" ");
  return {
    String: {
      ...calls("fromCharCode fromCodePoint", "String.NAME(...codes)", { codes }),
      raw: () => String.raw({ raw }, ...raw),
    },
    "String.prototype": {
      ...calls("at charAt charCodeAt codePointAt slice substring substr", "s.NAME(i & 7)", { s }),
      ...calls("includes indexOf lastIndexOf", "s.NAME('foxes')", { s }),
      ...calls("startsWith endsWith localeCompare concat", "s.NAME(twin)", { s, twin }),
      ...calls("toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase toString valueOf", "s.NAME()", { s }),
      ...calls("normalize isWellFormed toWellFormed", "wide.NAME()", { wide }),
      ...calls("trim trimStart trimEnd", "blank.NAME()", { blank }),
      // Reading a character makes an engine finish a string that it has put off.
      ...calls("padStart padEnd", "'x'.NAME(n, 'ab').charCodeAt(i & 7)", { n }),
      ...calls("replace replaceAll", "s.NAME('e', '--').charCodeAt(i & 7)", { s }),
      ...calls("anchor big blink bold fixed fontcolor fontsize italics link small strike sub sup", "s.NAME('a').charCodeAt(0)", { s }),
      repeat: (i) => "ab".repeat(n).charCodeAt(i & 7),
      "indexOf in wide text": () => wide.indexOf("世間"),
      "toLowerCase of wide text": () => wide.toLowerCase(),
      "toUpperCase of wide text": () => wide.toUpperCase(),
      "normalize to NFD": () => wide.normalize("NFD"),
      "replace a pattern": () => s.replace(/[aeiou]/g, "-"),
      "replace with groups": () => s.replace(/(\w)(\w+)/g, "$2$1"),
      "replace by a function": () => s.replace(/\w+/g, (word) => word.length),
      match: () => s.match(/\w+/g),
      matchAll: () => drain(s.matchAll(/\w+/g)),
      search: () => s.search(/\d{3}/),
      split: () => s.split(" "),
      "split into characters": () => s.split(""),
      "split at a pattern": () => s.split(/\s+/),
    },
    globalThis: {
      ...calls("encodeURI encodeURIComponent escape", "NAME(wide)", { wide }),
      ...calls("decodeURI decodeURIComponent", "NAME(encoded)", { encoded }),
      "encodeURIComponent of ASCII": () => encodeURIComponent(s),
      unescape: () => unescape(escaped),
      atob: () => atob(base64),
      btoa: () => btoa(s),
    },
    RegExp: { escape: () => RegExp.escape(s) },
    "RegExp.prototype": {
      constructor: (i) => new RegExp(s, i & 1 ? "g" : "i"),
      exec: () => /(\w+) (\w+)$/.exec(s),
      "exec with names": () => /(?<first>\w+) (?<second>\w+)/d.exec(s),
      test: () => /foxes|cats/i.test(s),
      "test of properties": () => /^[\p{L}\s]+$/u.test(wide),
      toString: () => /a+b/gi.toString(),
      compile: () => /a/.compile("b+"),
    },
  };
};
