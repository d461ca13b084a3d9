// `arguments` that is only read is never made, however many are passed.
function subject() {
  let sum = 0;
  for (let index = 0; index < arguments.length; index++) sum += arguments[index];
  return sum;
}
for (let turn = 0; turn < 20; turn++) Reflect.apply(subject, null, [1, 2, 3].slice(turn & 1));
