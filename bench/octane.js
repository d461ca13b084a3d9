// Follows one of Octane's programs, and prints its score.
/* global BenchmarkSuite */
BenchmarkSuite.RunSuites({
  NotifyResult(name, score) { if (!name.endsWith('Latency')) console.log(score); },
  NotifyError(name, error) { throw error; },
});
