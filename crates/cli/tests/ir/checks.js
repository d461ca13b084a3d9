// Checks and loads that a loop cannot change move to before it, and are made once.
function subject(holder, view) {
  let sum = 0;
  for (let index = 0; index < holder.list.length; index++) sum += holder.list[index] + holder.list[index] + view[index & 1];
  return sum;
}
for (let turn = 0; turn < 20; turn++) Reflect.apply(subject, null, [{ list: [1, 2, 3] }, Uint8Array.of(1, 2)]);
