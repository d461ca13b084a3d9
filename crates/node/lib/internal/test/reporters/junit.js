// JUnit's XML, which CI services read.

const { inspect } = require("internal/inspect/inspect");

/** XML has no way to write these, not even by number. */
const FORBIDDEN = /(?![\t\n\r])\p{Cc}/gu;

const asText = (text) => `${text}`.toWellFormed().replace(FORBIDDEN, "\ufffd").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("]]>", "]]&gt;");
const asAttribute = (text) => asText(text).replaceAll('"', "&quot;").replaceAll("\n", "&#10;");

/** @typedef {{ tag?: string, attributes?: object, children?: Element[], text?: string, comment?: string }} Element */

function render({ tag, attributes = {}, children = [], text, comment }, depth) {
  const margin = "\t".repeat(depth);
  if (comment !== undefined) return `${margin}<!-- ${`${comment}`.replace(FORBIDDEN, "\ufffd").replace(/-(?=-)/g, "&#45;")} -->\n`;
  const opening = tag + Object.entries(attributes).map(([name, value]) => (value === undefined ? "" : ` ${name}="${asAttribute(value)}"`)).join("");
  const content = text === undefined ? children.map((child) => render(child, depth + 1)).join("") : `${asText(text)}\n`;
  return content === "" ? `${margin}<${opening}/>\n` : `${margin}<${opening}>\n${content}${margin}</${tag}>\n`;
}

function elementFor({ name, details, skip, todo, classname = "test", file }, children) {
  const [time, { error }] = [(details.duration_ms / 1000).toFixed(6), details];
  const marks = [];
  if (skip || todo) marks.push({ tag: "skipped", attributes: { type: skip ? "skipped" : "todo", message: skip || todo } });
  if (error !== undefined) marks.push({ tag: "failure", attributes: { type: error.failureType ?? error.code, message: error.message?.trim() }, text: inspect(error) });
  const testCase = { tag: "testcase", attributes: { name, time, classname, file }, children: [...children.filter((child) => !child.tag), ...marks], isFailure: error !== undefined, isSkipped: Boolean(skip || todo) };
  if (!children.some((child) => child.tag)) return testCase;
  // A failure of its own, such as a hook's, would otherwise be nowhere in the file.
  if (error !== undefined && error.failureType !== "subtestsFailed") children.push({ ...testCase, children: marks });
  const count = (holds) => children.filter(holds).length;
  const counts = { tests: count((child) => child.tag), failures: count((child) => child.isFailure), skipped: count((child) => child.isSkipped) };
  const timestamp = new Date(Date.now() - details.duration_ms).toISOString();
  return { ...testCase, tag: "testsuite", attributes: { name, time, disabled: 0, errors: 0, ...counts, timestamp, hostname: require("os").hostname() }, children };
}

function createFormatter() {
  /** By nesting: the elements whose parent has yet to end. */
  const levels = [[]];
  return ({ type, data }) => {
    if (type === "end") return `<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n${levels.flat().map((element) => render(element, 1)).join("")}</testsuites>\n`;
    if (type === "test:diagnostic" || type === "test:log") (levels[type === "test:log" ? 0 : data.nesting] ??= []).push({ comment: data.message });
    if (type === "test:pass" || type === "test:fail") (levels[data.nesting] ??= []).push(elementFor(data, levels.splice(data.nesting + 1).flat()));
    return undefined;
  };
}

module.exports = { createFormatter };
