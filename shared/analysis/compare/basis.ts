import { groupBy } from "../../protocol/group-by.ts";
import type { Strictness } from "../verdict.ts";
import type { Measure, Run } from "./digest.ts";
import { isSurelyUp } from "./interval.ts";
import { type Basis, differenceOf, type Match, matchBy, shiftsOf } from "./matches.ts";
import { agree, MIN_FREEDOM, type Shift } from "./shift.ts";
import { steadyDevices } from "./steadiness.ts";

interface Choice {
  basis: Basis;
  /** Shown, and not counted. */
  beside: Match[];
}

const NOTHING: Basis = { devices: [], platforms: [], spare: [] };

export const basisOf = (match: Match): Basis => ({
  ...NOTHING,
  [match.by === "device" ? "devices" : "platforms"]: [match],
});

export function without(runs: readonly Run[], matches: readonly Match[], side: "a" | "b"): Run[] {
  const matched = new Set(matches.flatMap((match) => match[side]));
  return runs.filter((run) => !matched.has(run));
}

const devicesIn = (runs: Run[]): Run[][] => [...groupBy(runs, (run) => run.device).values()];

/** The degrees of freedom that platforms have when each of their devices is one measurement. */
const platformFreedom = (platforms: Match[]): number =>
  platforms.reduce((freedom, { a, b }) => freedom + devicesIn(a).length + devicesIn(b).length - 1, -1);

/**
 * Chooses what to compare with what. A device that ran both sides is compared with itself, and the other devices with
 * those of their platform. Devices of one platform can differ, so if the platforms contradict the devices, they go into
 * `beside`, where they are shown and not counted.
 */
export function chooseBasis(a: Run[], b: Run[], measure: Measure): Choice {
  const devices = matchBy("device", a, b);
  const [restA, restB] = [without(a, devices, "a"), without(b, devices, "b")];
  const platforms = matchBy("platform", restA, restB);
  const both: Basis = { devices, platforms, spare: [...devicesIn(restA), ...devicesIn(restB)] };
  const shifts = shiftsOf(both, measure);
  if (!shifts.devices) return { basis: both, beside: [] };

  if (shifts.devices.freedom < MIN_FREEDOM) {
    const all = matchBy("platform", a, b);
    if (platformFreedom(all) >= MIN_FREEDOM) return { basis: { ...NOTHING, platforms: all }, beside: [] };
  } else if (shifts.platforms && platformFreedom(platforms) >= MIN_FREEDOM && agree(shifts.devices, shifts.platforms)) {
    return { basis: both, beside: [] };
  }
  return { basis: { ...both, platforms: [] }, beside: platforms };
}

/** An unchanged figure comes out this many standard errors too low once in ten times. */
const LEANING_ERRORS = 1.3;

const leansDown = ({ shift, variance }: Shift): boolean => shift < -LEANING_ERRORS * Math.sqrt(variance);

/**
 * Leaves noisy devices out of the verdict if they only hide a slowdown that the steady devices show. It never does so
 * to show that nothing changed: a device that waits for its display is steady precisely because it hides changes.
 */
export function withoutNoise(choice: Choice, measure: Measure, strictness: Required<Strictness>): Choice {
  const { basis, beside } = choice;
  const steady: Basis = { ...NOTHING, devices: steadyDevices(basis, measure) };
  if (steady.devices.length === 0) return choice;
  const noisy: Basis = { ...NOTHING, devices: basis.devices.filter((match) => !steady.devices.includes(match)) };
  const [ofSteady, ofNoisy] = [steady, noisy].map((part) => shiftsOf(part, measure).devices);
  if (!ofSteady || !ofNoisy || !agree(ofSteady, ofNoisy)) return choice;
  // A noisy device seems steady by chance now and then.
  if (!isSurelyUp(ofSteady, strictness.confidence) || leansDown(ofNoisy)) return choice;
  const [whole, part] = [basis, steady].map((one) => differenceOf(one, measure, strictness, 1)?.verdict);
  return whole === "unchanged" && part === "slower"
    ? { basis: steady, beside: [...noisy.devices, ...basis.platforms, ...beside] }
    : choice;
}
