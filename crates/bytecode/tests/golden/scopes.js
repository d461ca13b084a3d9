function deadZones() {
  const early = () => value;
  let value = 1;
  const late = () => value;
  function hoisted() {
    return value;
  }
  return [early, late, hoisted];
}

function perTurn(list) {
  for (let i = 0; i < 3; i++) list.push(() => i);
}

function dynamic(object, local) {
  with (object) return local;
}

function mapped(a) {
  a = 1;
  return arguments[0];
}

function parameters(a, b = a, [c, d], ...rest) {
  return b + c + d + rest;
}
