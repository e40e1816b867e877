import { mean, sampleVariance } from "simple-statistics";
import { ApiError } from "../../api/endpoint.ts";
import {
  type Analysis,
  type ComparedRow,
  type CompareQuery,
  type Comparison,
  type Metric,
  metrics,
} from "../../api/profiles.ts";
import { differ, MIN_UNITS, type Sample, sampleOf } from "../difference.ts";
import { varianceRatioChance } from "../student.ts";
import { describeVerdict } from "./describe.ts";

/** What a comparison needs of some frames. Zones are in milliseconds a frame. */
export interface Digest {
  frames: number;
  metrics: Partial<Record<Metric, number>>;
  zones: Map<string, number>;
}

export const digest = ({ frames, frameMs, cpuMs, gpuMs, zones }: Analysis): Digest => ({
  frames,
  metrics: {
    mean: frameMs?.mean,
    median: frameMs?.median,
    p95: frameMs?.p95,
    p99: frameMs?.p99,
    cpu: cpuMs?.mean,
    gpu: gpuMs?.mean,
  },
  zones: new Map(zones.map((zone) => [zone.name, zone.totalMs / frames])),
});

export interface Group {
  sessions: { device: string; digest: Digest }[];
  /** The blocks of its only session, where two single runs are compared. */
  blocks?: Digest[];
  leftOut: number;
}

type Measure = (digest: Digest) => number | undefined;
type Options = Pick<CompareQuery, "metric" | "zone" | "threshold" | "confidence">;

const valuesOf = (digests: Digest[], measure: Measure): number[] =>
  digests.map(measure).filter((value) => value !== undefined);

const digestsOf = (sessions: Group["sessions"]): Digest[] => sessions.map((session) => session.digest);

function sampleGroup({ sessions, blocks }: Group, measure: Measure): Sample {
  const bySession = sampleOf(valuesOf(digestsOf(sessions), measure));
  return blocks ? { value: bySession.value, units: valuesOf(blocks, measure) } : bySession;
}

/** One value a side for each device that measured it on both. */
function sampleDevices(a: Group, b: Group, measure: Measure): [Sample, Sample] {
  const byDevice = ({ sessions }: Group): Map<string, number[]> => {
    const devices = new Map<string, number[]>();
    for (const session of sessions) {
      const value = measure(session.digest);
      if (value !== undefined && !devices.get(session.device)?.push(value)) devices.set(session.device, [value]);
    }
    return devices;
  };
  const [inA, inB] = [byDevice(a), byDevice(b)];
  const shared = [...inA.keys()].filter((device) => inB.has(device));
  const sampled = (side: Map<string, number[]>): Sample =>
    sampleOf(shared.map((device) => mean(side.get(device) ?? [0])));
  return [sampled(inA), sampled(inB)];
}

/**
 * A fast and a slow phone differ by far more than two builds do, and setting each device against itself removes
 * that. It also halves the degrees of freedom, so it is done only where the devices clearly differ.
 */
function shouldPair(a: Group, b: Group, measure: Measure): boolean {
  const [{ units: inA }, { units: inB }] = sampleDevices(a, b, measure);
  const devices = new Set([...a.sessions, ...b.sessions].map((session) => session.device));
  if (inA.length < Math.max(MIN_UNITS, devices.size / 2)) return false;
  const spread = (sign: number): number => sampleVariance(inA.map((value, i) => value + sign * (inB[i] ?? 0)));
  return spread(1) > 0 && varianceRatioChance(spread(1) / spread(-1), inA.length - 1, inA.length - 1) < 0.005;
}

/** One figure decides the verdict, so that looking at many does not raise the false alarms. */
export function compare(a: Group, b: Group, options: Options): Comparison {
  const { metric, zone, threshold, confidence } = options;
  const ofMetric =
    (name: Metric): Measure =>
    (digest) =>
      digest.metrics[name];
  // A session that recorded no zones says nothing about any of them.
  const ofZone =
    (name: string): Measure =>
    (digest) =>
      digest.zones.size > 0 ? (digest.zones.get(name) ?? 0) : undefined;
  const zoneNames = new Set(digestsOf([...a.sessions, ...b.sessions]).flatMap(({ zones }) => [...zones.keys()]));
  if (zone !== undefined && zoneNames.size > 0 && !zoneNames.has(zone)) {
    throw new ApiError(404, `Neither side has a zone "${zone}". They have ${[...zoneNames].slice(0, 20).join(", ")}.`);
  }

  const deciding = zone === undefined ? ofMetric(metric) : ofZone(zone);
  const paired = shouldPair(a, b, deciding);
  const samples = (measure: Measure): [Sample, Sample] =>
    paired ? sampleDevices(a, b, measure) : [sampleGroup(a, measure), sampleGroup(b, measure)];
  const row = (name: string, measure: Measure, sureness = confidence): ComparedRow => ({
    name,
    ...differ(...samples(measure), { threshold, confidence: sureness, paired }),
  });
  const onBoth = (measure: Measure): boolean =>
    [a, b].every(({ sessions }) => valuesOf(digestsOf(sessions), measure).length > 0);
  const describeSide = ({ sessions, leftOut }: Group, { units }: Sample): Comparison["a"] => ({
    sessions: sessions.length,
    devices: new Set(sessions.map((session) => session.device)).size,
    frames: sessions.reduce((frames, session) => frames + session.digest.frames, 0),
    units: units.length,
    leftOut,
  });

  const decided = row(zone ?? metric, deciding);
  const [sampleA, sampleB] = samples(deciding);
  const unit = paired ? "device" : a.blocks ? "block" : "session";
  const sides = { unit, a: describeSide(a, sampleA), b: describeSide(b, sampleB) } as const;
  // Bonferroni's correction: among 30 unchanged zones, one or two would otherwise look changed every time.
  const zoneConfidence = 1 - (1 - confidence) / zoneNames.size;
  return {
    verdict: decided.verdict,
    summary: describeVerdict(decided, sides, options),
    ...sides,
    metrics: metrics.filter((name) => onBoth(ofMetric(name))).map((name) => row(name, ofMetric(name))),
    zones: [...zoneNames]
      .filter((name) => onBoth(ofZone(name)))
      .map((name) => (name === zone ? decided : row(name, ofZone(name), zoneConfidence)))
      .sort((one, other) => Math.abs(other.changeMs) - Math.abs(one.changeMs)),
  };
}
