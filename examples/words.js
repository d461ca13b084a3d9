// Finds the commonest words of a text, and the primes below a million.

const text = `It was the best of times, it was the worst of times, it was the age of wisdom,
it was the age of foolishness, it was the epoch of belief, it was the epoch of incredulity.`;

const counts = new Map();
for (const [word] of text.toLowerCase().matchAll(/\p{L}+/gu)) counts.set(word, (counts.get(word) ?? 0) + 1);
console.log(new Map([...counts].sort((a, b) => b[1] - a[1]).slice(0, 5)));

/** @param {number} limit */
function* primesBelow(limit) {
  const isComposite = new Uint8Array(limit);
  for (let number = 2; number < limit; number++) {
    if (isComposite[number]) continue;
    yield number;
    for (let multiple = number * number; multiple < limit; multiple += number) isComposite[multiple] = 1;
  }
}

const primes = [...primesBelow(1_000_000)];
console.log("%d primes, the last of them", primes.length, primes.slice(-3));
