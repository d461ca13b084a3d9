// A known shape settles `instanceof` and conversions, and a `Map` is searched once for the same key.
class Money {
  constructor(cents) { this.cents = cents; }
  valueOf() { return this.cents; }
}
function subject(rates, key, cents) {
  const price = new Money(cents);
  return price instanceof Money && rates.has(key) ? price * rates.get(key) : 0;
}
for (let turn = 0; turn < 20; turn++) Reflect.construct(Money, [turn]);
for (let turn = 0; turn < 20; turn++) Reflect.apply(subject, null, [new Map([["a", 2]]), "a", turn]);
