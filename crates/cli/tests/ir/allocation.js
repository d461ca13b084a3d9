// Constructors, getters, `for…of`, destructuring and `arguments` are inlined, and allocate nothing.
class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  get pair() {
    return [this.x, this.y];
  }
}
function second() {
  return arguments[1];
}
function subject(list) {
  let sum = 0;
  for (const item of list) {
    const [x, y] = new Point(item, 1).pair;
    sum += second(y, x);
  }
  return sum;
}
for (let turn = 0; turn < 12; turn++) new Point(1, 2);
for (let turn = 0; turn < 20; turn++) Reflect.apply(subject, null, [[1, 2, 3]]);
