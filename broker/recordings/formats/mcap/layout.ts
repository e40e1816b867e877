import { splitTime } from "../times.ts";

// How a recording stands in MCAP. A message's bytes are its data and its arrival is its log time. Its QoS, retain
// flag and session are in its channel's metadata, and its session time is its publish time.

/** The metadata key that says what a channel holds. A channel without it is from another tool, and read as raw. */
export const ROLE = "playtwin";

export const Role = {
  /** The messages of one topic, as they came. */
  raw: "raw",
  /** Values made from raw messages for plotting. An import passes over them. */
  decoded: "decoded",
  /** The messages of the topics that got no channel of their own, each as a line of JSON Lines. */
  lines: "lines",
} as const;

/** In the metadata key `t`: the payload has its own, which may be finer than a publish time's nanoseconds. */
export const T_IN_PAYLOAD = "payload";

export function toNanoseconds(timeMs: number): bigint {
  const [ms, ns] = splitTime(timeMs);
  return BigInt(ms) * 1_000_000n + BigInt(ns);
}

export const toMilliseconds = (ns: bigint): number =>
  ns <= Number.MAX_SAFE_INTEGER ? Number(ns) / 1e6 : Number(ns / 1_000_000n) + Number(ns % 1_000_000n) / 1e6;
