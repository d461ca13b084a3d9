function arithmetic(a, b) {
  let c = a * b + 1;
  c = (c << 2) | (a >>> 33);
  return -c + (a = 2) + a;
}

function conditions(a, b) {
  if (typeof a === "string" || (b != null && 3 < b)) return a === "x";
  a = a || {};
  return b?.c ? a : void 0;
}

function updates(o, i) {
  o.count++;
  o[i] += 2;
  o[i + 1] = i++;
  return o.length;
}

function calls(f, o, list) {
  f(o.m(1), new f(), `a${o}b`);
  return o.m(...list, { x: 1, y: [f, , o] });
}
