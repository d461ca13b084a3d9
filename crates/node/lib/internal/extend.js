// For the classes that old programs call as functions, on an object of their own. Those cannot use `class`.

/** Makes `Child` inherit from `Parent`, and gives its prototype the methods and accessors of `members`. */
function extend(Child, Parent, members) {
  Object.setPrototypeOf(Child, Parent);
  Object.setPrototypeOf(Child.prototype, Parent.prototype);
  Object.defineProperties(Child.prototype, Object.getOwnPropertyDescriptors(members));
}

module.exports = { extend };
