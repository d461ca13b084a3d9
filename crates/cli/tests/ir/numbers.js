// Numbers stay unboxed around a loop, and a sum that is truncated needs no double.
function subject(count, scale) {
  let hash = 1107296256, total = 0.5;
  for (let index = 0; index < count; index++) {
    hash = (hash + (hash << 5) + index) | 0;
    total += Math.sqrt(index) * scale;
  }
  return hash + total;
}
for (let turn = 0; turn < 20; turn++) Reflect.apply(subject, null, [3, 1.5]);
