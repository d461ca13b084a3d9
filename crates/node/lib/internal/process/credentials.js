// The users and groups that the process acts as. Each may be given by its number or by its name.

const native = binding("credentials");
const { check, codedError, invalidType, isFailure, validate } = require("internal/errors");

const MAX_ID = 2 ** 32 - 1;

function checkId(id, name) {
  if (typeof id === "string") return id;
  if (typeof id !== "number") throw invalidType(name, "one of type number or string", id);
  return validate.integer(id, name, 0, MAX_ID);
}

function known(found, kind, given) {
  if (found === undefined) throw codedError(Error, "ERR_UNKNOWN_CREDENTIAL", `${kind} identifier does not exist: ${given}`);
  return found;
}

const userNumber = (id) => (typeof id === "number" ? id : known(native.userId(id), "User", id));
const groupNumber = (id) => (typeof id === "number" ? id : known(native.groupId(id), "Group", id));

/** Node words these failures as the C library does. */
function change(syscall, ...args) {
  const result = native[syscall](...args);
  if (!isFailure(result)) return;
  const [code, description] = require("internal/errno").describe(result);
  throw Object.assign(new Error(`${code}, ${description[0].toUpperCase()}${description.slice(1)}`), { errno: -result, code, syscall });
}

module.exports = {
  getuid: () => native.getuid(),
  geteuid: () => native.geteuid(),
  getgid: () => native.getgid(),
  getegid: () => native.getegid(),
  setuid: (id) => change("setuid", userNumber(checkId(id, "id"))),
  seteuid: (id) => change("seteuid", userNumber(checkId(id, "id"))),
  setgid: (id) => change("setgid", groupNumber(checkId(id, "id"))),
  setegid: (id) => change("setegid", groupNumber(checkId(id, "id"))),
  getgroups: () => [...new Set(check(native.getgroups(), "getgroups")).add(native.getegid())],
  setgroups: (groups) => change("setgroups", validate.array(groups, "groups").map((id, index) => checkId(id, `groups[${index}]`)).map(groupNumber)),
  initgroups(user, extraGroup) {
    checkId(user, "user");
    const extra = groupNumber(checkId(extraGroup, "extraGroup"));
    change("initgroups", typeof user === "string" ? user : known(native.userName(user), "User", user), extra);
  },
};
