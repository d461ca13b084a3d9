// `fetches.js URL COUNT AT_ONCE`: fetches some JSON that many times, and prints the sum of its ids.
const [url, count, atOnce] = process.argv.slice(2);
let [left, sum] = [Number(count), 0];

async function work() {
  while (left-- > 0) {
    const { id } = await (await fetch(url)).json();
    sum += id;
  }
}

Promise.all(Array.from({ length: Number(atOnce) }, work)).then(() => console.log(String(sum)));
