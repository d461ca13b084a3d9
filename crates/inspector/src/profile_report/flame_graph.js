const ROW_HEIGHT = 18;

const graph = document.querySelector("main");
const boxes = [...graph.children].map((element) => {
  const [depth, start, samples] = element.dataset.place.split(" ").map(Number);
  return { element, depth, start, samples };
});

/** @param {{ start: number, samples: number }} focus The box that gets the full width. */
function zoom(focus) {
  let rows = 0;
  for (const { element, depth, start, samples } of boxes) {
    const left = Math.max(0, (start - focus.start) / focus.samples);
    const right = Math.min(1, (start + samples - focus.start) / focus.samples);
    element.hidden = right <= left;
    if (element.hidden) continue;
    Object.assign(element.style, { top: `${depth * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * (right - left)}%` });
    rows = Math.max(rows, depth + 1);
  }
  graph.style.height = `${rows * ROW_HEIGHT}px`;
}

/** @param {string} text Boxes whose labels have it stand out, in either case. */
function search(text) {
  const wanted = text.toLowerCase();
  const found = boxes.filter(({ element }) => element.classList.toggle("found", wanted !== "" && element.textContent.toLowerCase().includes(wanted)));
  // A box that lies below another that was found is not counted again.
  let [samples, end] = [0, 0];
  for (const box of found.sort((left, right) => left.start - right.start || left.depth - right.depth)) {
    if (box.start < end) continue;
    samples += box.samples;
    end = box.start + box.samples;
  }
  graph.classList.toggle("searched", wanted !== "");
  document.querySelector("output").value = wanted === "" ? "" : `${((100 * samples) / (boxes[0]?.samples ?? 1)).toFixed(1)}% of the time is in or below what matches`;
}

document.querySelector("input").addEventListener("input", (event) => search(event.target.value));
for (const box of boxes) box.element.addEventListener("click", () => zoom(box));
if (boxes.length > 0) zoom(boxes[0]);
