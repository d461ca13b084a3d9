function* generator(a) {
  return yield a;
}

async function awaiting(a) {
  return (await a) + 1;
}
