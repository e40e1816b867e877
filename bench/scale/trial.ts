import { quantile } from "simple-statistics";
import { Fleet, unixNow, within } from "./fleet.ts";
import { kinds, type Line } from "./scripts.ts";
import type { Stack } from "./stacks.ts";

export const MOST_P99_MS = 100;

export interface Trial {
  devices: number;
  /** From when a message was due, so a generator that is held up hides no delay. One never delivered takes for ever. */
  p99Ms: number;
  holds: boolean;
  /** The share of one core that the generator took. */
  generatorLoad: number;
}

/** Plays the script on each of so many devices. `game` must be new to the stack. */
export async function runTrial(stack: Stack, script: Line[], game: string, devices: number): Promise<Trial> {
  const fleet = await Fleet.connect(stack.url, game, devices);
  try {
    const due = kinds.map((kind) => script.filter((line) => line.kind === kind).map((line) => line.dueMs));
    const seen = new Uint32Array(devices * kinds.length);
    const delaysMs = new Array<number>(devices * script.length).fill(Number.MAX_SAFE_INTEGER);
    let delivered = 0;
    let startTime = 0;
    // MQTT keeps the order within a topic, so the count tells which message this is.
    const finish = await stack.watch(game, (device, kind, time) => {
      const index = seen[device * kinds.length + kind] ?? 0;
      seen[device * kinds.length + kind] = index + 1;
      delaysMs[delivered++] = time - startTime - fleet.offsetMs(device) - (due[kind]?.[index] ?? 0);
    });
    const startCpu = process.cpuUsage();
    startTime = unixNow();
    await fleet.play(script, startTime);
    const { user, system } = process.cpuUsage(startCpu);
    const generatorLoad = (user + system) / 1000 / (unixNow() - startTime);
    await within(10_000, () => fleet.unacknowledged === 0 || fleet.lostConnections > 0);
    const expected = devices * script.length;
    const recorded = await finish(expected);
    const p99Ms = quantile(delaysMs, 0.99);
    const holds = p99Ms <= MOST_P99_MS && delivered === expected && recorded === expected;
    return { devices, p99Ms, holds, generatorLoad };
  } finally {
    fleet.close();
  }
}

/** Two trials of three decide a count, so that neither one stall of the machine nor one lucky run does. */
async function twoOfThree(run: () => Promise<Trial>): Promise<Trial> {
  const [first, second] = [await run(), await run()];
  return first.holds === second.holds ? second : run();
}

/** The best of some counts, which step by a quarter from a first guess and then halve what is left. */
export async function mostDevices(run: (devices: number) => Promise<Trial>, guess: number, counts: number) {
  let best: Trial | undefined;
  let failed = Infinity;
  for (let devices = guess, left = counts; left > 0 || (!best && devices > 1); left--) {
    const trial = await twoOfThree(() => run(devices));
    if (trial.holds) best = trial;
    else failed = devices;
    const held = best?.devices ?? 0;
    devices = Math.floor(failed === Infinity ? held * 1.25 : best ? (held + failed) / 2 : failed / 1.25);
  }
  return { best, failed };
}
