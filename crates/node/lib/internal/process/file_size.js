// The limit that `ulimit -f` sets.

const signals = binding("signals");

/** Has a write past the limit fail, where it would have ended the process. */
const survivePastFileSizeLimit = () => signals.listen(new Map(signals.all()).get("SIGXFSZ"));

module.exports = { survivePastFileSizeLimit };
