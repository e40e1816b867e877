// How often a comparison of two builds is right, on seeded simulated sessions.
import { simulateComparisons } from "../tests/support/simulated-runs.ts";
import type { Benchmark } from "./benchmark.ts";

const trials = 4000;

const benchmark: Benchmark = async (report) => {
  const same = simulateComparisons({ trials, slowdown: 0 });
  report({ name: "Identical builds called slower", value: 100 * same.slower, unit: "%", atMost: 5 });
  report({
    name: "Identical builds called slower or faster",
    value: 100 * (same.slower + same.faster),
    unit: "%",
    atMost: 5,
  });
  const { slower } = simulateComparisons({ trials, slowdown: 0.05 });
  report({ name: "A 5% slowdown found", value: 100 * slower, unit: "%", atLeast: 85 });
};

export default benchmark;
