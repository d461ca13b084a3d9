// Cuts the stacks in a printed error down to what concerns the program. The error's own `stack` stays whole.

/** A frame's line: its indentation, the frame, perhaps in color, and the punctuation that `inspect` may put after it. */
// eslint-disable-next-line no-control-regex
const FRAME = /^ *(?:\x1b\[\d+m)? {4}at (.*?)(?:\x1b\[\d+m)?( \{|,|)$/;
/** A frame of the runtime's library, or of a built-in function. */
const RUNTIME_PLACE = /(?:^(?:async )?|\()(?:node:[^()]*|<anonymous>|native|index \d+)\)?$/;

const isAsync = (frame) => frame.startsWith("async ");

/**
 * Leaves the program's frames, and those of the functions that it called itself, such as `readFileSync`.
 * @param {string} text
 * @param {(frame: string) => boolean} [isWrapper] Picks further frames that are not the program's.
 */
function withoutRuntimeFrames(text, isWrapper = () => false) {
  const isProgram = (frame) => frame !== undefined && !RUNTIME_PLACE.test(frame) && !isWrapper(frame);
  const lines = text.split("\n");
  const matches = lines.map((line) => FRAME.exec(line) ?? []);
  const kept = [];
  matches.forEach(([, frame, punctuation], index) => {
    const caller = matches[index + 1]?.[1];
    // A function that awaits did not call the frames above it: the event loop did.
    const isCalledByProgram = frame !== undefined && isProgram(caller) && (isAsync(frame) || !isAsync(caller));
    if (index === 0 || frame === undefined || isProgram(frame) || isCalledByProgram) kept.push(lines[index]);
    else kept[kept.length - 1] += punctuation;
  });
  return kept.join("\n");
}

module.exports = { withoutRuntimeFrames };
