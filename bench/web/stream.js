// `stream.js CHUNK_SIZE`: pipes 1 GB from a source through a transform to a sink, and prints how many bytes arrived.
const TOTAL = 1e9;
const chunk = new Uint8Array(Number(process.argv[2]));
let [sent, received] = [0, 0];

new ReadableStream({
  pull(controller) {
    controller.enqueue(chunk);
    if ((sent += chunk.length) >= TOTAL) controller.close();
  },
})
  .pipeThrough(new TransformStream({ transform: (bytes, controller) => controller.enqueue(bytes) }))
  .pipeTo(new WritableStream({ write: (bytes) => void (received += bytes.length) }))
  .then(() => console.log(String(received)));
