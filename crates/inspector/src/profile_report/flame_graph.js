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

for (const box of boxes) box.element.addEventListener("click", () => zoom(box));
if (boxes.length > 0) zoom(boxes[0]);
