function loops(list, n) {
  outer: for (let i = 0; i < n; i++) {
    for (const item of list) {
      if (item === i) continue outer;
      if (!item) return i;
    }
    for (var key in list) if (key) break;
  }
}

function dispatch(kind) {
  switch (kind) {
    case 1:
    case 2:
      return "low";
    case 4:
    case 5:
      break;
    case 1000:
      kind = 0;
    default:
      kind++;
  }
  return kind;
}

function cleanup(f) {
  try {
    return f();
  } catch ({ message }) {
    throw message;
  } finally {
    f = null;
  }
}
