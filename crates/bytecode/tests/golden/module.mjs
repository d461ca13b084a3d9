import { step } from "./step.mjs";

export let count = 0;
const limit = 10;

export function advance() {
  count += step;
}

advance(limit);
