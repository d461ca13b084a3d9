// FormData.

const { contentsOf, fileOf, fileOver } = require("internal/buffer/blob");
const { PairList } = require("internal/url/pair_list");
const { INSPECT, behindProxy, defineIteration, exposeAsInterface, isObject, requireArguments, toUSVString, unwrapped } = require("internal/webidl");

/** A blob becomes a file. Only a blob can have a file name. */
function toEntry(value, fileName, argumentCount) {
  const blob = unwrapped(value);
  const [contents, file] = [contentsOf(blob), fileOf(blob)];
  if (contents === undefined && argumentCount > 2) throw new TypeError("FormData: parameter 2 is not of type 'Blob'");
  if (contents === undefined) return toUSVString(value);
  return file && fileName === undefined ? value : fileOver(contents.bytes, contents.type, fileName === undefined ? "blob" : fileName, file?.lastModified);
}

/** @type {(value: unknown) => PairList | undefined} */
let listOf;
const own = (value) => listOf(value) ?? behindProxy(listOf, value, "FormData");

function withName(form, count) {
  const list = own(form);
  requireArguments(count, "name");
  return list;
}

class FormData {
  #list = new PairList([]);

  static {
    listOf = (value) => (isObject(value) && #list in value ? value.#list : undefined);
  }

  constructor(form = undefined) {
    if (form !== undefined) throw new TypeError("FormData constructor: there are no HTML forms here, so it takes no argument");
  }

  append(name, value, fileName = undefined) {
    const list = own(this);
    requireArguments(arguments.length, "name", "value");
    list.append(toUSVString(name), toEntry(value, fileName, arguments.length));
  }

  delete(name) {
    withName(this, arguments.length).delete(toUSVString(name));
  }

  get(name) {
    return withName(this, arguments.length).get(toUSVString(name));
  }

  getAll(name) {
    return withName(this, arguments.length).getAll(toUSVString(name));
  }

  has(name) {
    return withName(this, arguments.length).has(toUSVString(name));
  }

  set(name, value, fileName = undefined) {
    const list = own(this);
    requireArguments(arguments.length, "name", "value");
    list.set(toUSVString(name), toEntry(value, fileName, arguments.length));
  }

  [INSPECT](_depth, options, inspect) {
    const groups = Map.groupBy(own(this).pairs, (pair) => pair[0]);
    const fields = Array.from(groups, ([name, pairs]) => [name, pairs.length === 1 ? pairs[0][1] : pairs.map((pair) => pair[1])]);
    return `FormData ${inspect(Object.fromEntries(fields), options)}`;
  }
}

defineIteration(FormData, (form) => own(form).pairs);
exposeAsInterface(FormData);
require("internal/clone/clone").forbidCloning(FormData);

function formWith(pairs) {
  const form = new FormData();
  listOf(form).pairs = pairs;
  return form;
}

module.exports = { FormData, formWith, listOf };
