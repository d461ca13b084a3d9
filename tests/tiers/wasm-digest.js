// Calls each function of the global `module`, and gives a line for each outcome and for the state at the end.
(() => {
  const show = (value) => (Object.is(value, -0) ? "-0" : Array.isArray(value) ? value.map(show) : typeof value === "function" ? value.name : String(value));
  const NUMBERS = [0, 1, -1, 77, 65532, 2 ** 31, 0.5, -1e10];
  const lines = [];
  let exports;
  try {
    ({ exports } = new WebAssembly.Instance(globalThis.module));
  } catch (error) {
    return String(error);
  }

  /** An argument that suits any type of number: the engine asks for a primitive once, and a string converts to each. */
  const argument = (number) => String(Math.trunc(number));
  for (let round = 0; round < 3; round++) {
    for (const call of Object.values(exports).filter((item) => typeof item === "function")) {
      try {
        lines.push(`returned ${show(call(...Array.from({ length: call.length }, (_, index) => argument(NUMBERS[(3 * round + index) % NUMBERS.length]))))}`);
      } catch (error) {
        lines.push(error instanceof Error ? String(error) : "an exception");
      }
    }
  }
  for (const item of Object.values(exports)) {
    try {
      if (item instanceof WebAssembly.Global) lines.push(show(item.value));
      if (item instanceof WebAssembly.Memory) lines.push(new Int32Array(item.buffer).reduce((hash, word) => (Math.imul(hash, 31) + word) | 0, 0));
    } catch {
      // JavaScript cannot read a vector.
    }
  }
  return lines.join("\n");
})();
