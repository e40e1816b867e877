import { gammaln, mean, sum } from "simple-statistics";
import { compareGroups, differ, MIN_UNITS, sampleOf } from "../../../shared/analysis/difference.ts";
import type { GroupHealth } from "../../../shared/api/rollouts.ts";
import type { Member } from "./evidence.ts";

/** A stage is looked at every second, so it takes strong evidence to stop it early, and less at its end. */
const CONFIDENCE = { early: 0.999, atEnd: 0.95 };
const SLOWER_BY = 0.1;
const MORE_ERRORS_FACTOR = 1.5;

export interface Judgement {
  health: { changed: GroupHealth; others: GroupHealth };
  /** Why the change must be undone. */
  harm?: string;
  /** Why the next stage must not begin yet. */
  waiting?: string;
  /** What could not be judged. */
  caveat?: string;
}

const p95sOf = (group: readonly Member[]): number[] => group.flatMap(({ p95Ms }) => p95Ms ?? []);

function healthOf(group: readonly Member[]): GroupHealth {
  const p95s = p95sOf(group);
  return {
    devices: group.length,
    heard: group.filter(({ heard }) => heard).length,
    applied: group.filter(({ applied }) => applied).length,
    errors: sum(group.map(({ errors }) => errors)),
    p95Ms: p95s.length > 0 ? mean(p95s) : undefined,
  };
}

/** The chance of at least `hits` in `trials`, for `hits` above the mean, where the terms fall off quickly. */
function binomialTail(hits: number, trials: number, chance: number): number {
  let tail = 0;
  for (let k = hits, term = 1; k <= trials && term > tail * 1e-9; k++) {
    const ways = gammaln(trials + 1) - gammaln(k + 1) - gammaln(trials - k + 1);
    term = Math.exp(ways + k * Math.log(chance) + (trials - k) * Math.log(1 - chance));
    tail += term;
  }
  return tail;
}

/** If the change were harmless, each error would fall on a changed device with that group's share of the devices. */
function moreErrors(members: readonly Member[], { changed, others }: Judgement["health"], atEnd: boolean) {
  if (changed.heard === 0 || others.heard === 0) return undefined;
  if (changed.errors / changed.heard <= (MORE_ERRORS_FACTOR * others.errors) / others.heard) return undefined;
  const share = changed.heard / (changed.heard + others.heard);
  const byChance = binomialTail(changed.errors, changed.errors + others.errors, share);
  // A small fleet can never make that chance small, yet this much is plain.
  const allAndOnly = others.errors === 0 && members.every((one) => !(one.changed && one.heard) || one.errors > 0);
  if (byChance >= 1 - CONFIDENCE[atEnd ? "atEnd" : "early"] && !(atEnd && allAndOnly)) return undefined;
  return `More errors: ${changed.errors} on ${changed.heard} changed devices, against ${others.errors} on ${others.heard} others.`;
}

/** Against the other devices or, when too few are left, against each changed device's own past. */
function compareFrames(changed: readonly Member[], others: readonly Member[], atEnd: boolean) {
  const strictness = { threshold: SLOWER_BY, confidence: CONFIDENCE[atEnd ? "atEnd" : "early"] };
  const [p95s, controls] = [p95sOf(changed), p95sOf(others)];
  if (controls.length >= MIN_UNITS) {
    return {
      ...compareGroups(controls, p95s, strictness),
      devices: p95s.length,
      against: `on ${controls.length} others`,
    };
  }
  const pairs = changed.filter((one) => one.p95Ms !== undefined && one.earlierP95Ms !== undefined);
  const earlier = sampleOf(pairs.flatMap(({ earlierP95Ms }) => earlierP95Ms ?? []));
  const difference = differ(earlier, sampleOf(p95sOf(pairs)), { ...strictness, paired: true });
  return { ...difference, devices: pairs.length, against: "on them before the rollout" };
}

export function judge(members: readonly Member[], atEnd: boolean): Judgement {
  const changed = members.filter((one) => one.changed);
  const others = members.filter((one) => !one.changed);
  const health = { changed: healthOf(changed), others: healthOf(others) };

  const rejecting = changed.find(({ rejection }) => rejection !== undefined);
  const frames = compareFrames(changed, others, atEnd);
  const slower = `Slower frames: p95 is ${frames.b.toFixed(1)} ms on ${frames.devices} changed devices, against ${frames.a.toFixed(1)} ms ${frames.against}.`;
  const harm = rejecting
    ? `${rejecting.device} rejected the config: ${rejecting.rejection}`
    : (moreErrors(members, health, atEnd) ?? (frames.verdict === "slower" ? slower : undefined));

  const answered = changed.filter(({ applied, heard }) => applied && heard).length;
  const enough = answered > 0 && answered >= health.changed.heard / 2;
  const caveats = [
    frames.verdict === "too-little-data" &&
      `Frame times are not compared until ${MIN_UNITS} changed devices have sent enough of them.`,
    health.others.heard === 0 && "Errors are not compared, as no unchanged device is online.",
  ];
  return {
    health,
    harm,
    waiting: enough ? undefined : "Waiting until the changed devices are online and at least half have applied it.",
    caveat: caveats.filter(Boolean).join(" ") || undefined,
  };
}
