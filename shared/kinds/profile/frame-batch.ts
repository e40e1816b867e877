import { groupBy } from "../../protocol/group-by.ts";
import type { Pause, Profile } from "../profile.ts";
import type { CodeRun } from "./code-run.ts";
import { nestByTime, nestsByTime } from "./nest-by-time.ts";

export const MAIN_THREAD = "Main";

/** The frames of one message as columns, which both wire forms decode to. NaN means not measured. */
export interface FrameBatch {
  /** Each frame's start, in session milliseconds. */
  t: Float64Array;
  ms: Float64Array;
  cpuMs: Float64Array;
  gpuMs: Float64Array;
  /** Frame `i` owns the zones from `zoneStart[i]` up to `zoneStart[i + 1]`. */
  zoneStart: Uint32Array;
  /** Within a frame the zones stand thread by thread, in order of start, each parent before its children. */
  zones: {
    /** An index into `names`. */
    name: Uint32Array;
    /** An index into `threads`. */
    thread: Uint32Array;
    depth: Uint8Array;
    /** Milliseconds into the frame. */
    startMs: Float64Array;
    ms: Float64Array;
  };
  names: readonly string[];
  threads: readonly string[];
  /** A value a frame for each counter. */
  counters: Map<string, Float64Array>;
  pauses: readonly Pause[];
  code?: CodeRun;
  /** Only in a summary: 1 for each frame whose zones its device has held back. */
  held?: Uint8Array;
}

export const allHeld = ({ t }: FrameBatch): Uint8Array => new Uint8Array(t.length).fill(1);

const unmeasured = (frames: number): Float64Array => new Float64Array(frames).fill(Number.NaN);

/** All columns share one buffer: a console makes thousands of batches a second, and each buffer burdens its GC. */
export function emptyBatch(frames: number, zones: number, counterNames: readonly string[] = []): FrameBatch {
  const frameBytes = 8 * frames * (4 + counterNames.length);
  const buffer = new ArrayBuffer(frameBytes + 25 * zones + 4 * (frames + 1));
  let used = 0;
  /** Wide columns must be taken first, so that each is aligned. */
  function take<T extends { byteLength: number }>(Column: ColumnType<T>, length: number): T {
    const column = new Column(buffer, used, length);
    used += column.byteLength;
    return column;
  }
  const perFrame = (): Float64Array => take(Float64Array, frames).fill(Number.NaN);
  const counters = new Map(counterNames.map((name) => [name, perFrame()]));
  const [startMs, ms] = [take(Float64Array, zones), take(Float64Array, zones)];
  return {
    t: perFrame(),
    ms: take(Float64Array, frames),
    cpuMs: perFrame(),
    gpuMs: perFrame(),
    zoneStart: take(Uint32Array, frames + 1),
    zones: {
      name: take(Uint32Array, zones),
      thread: take(Uint32Array, zones),
      depth: take(Uint8Array, zones),
      startMs,
      ms,
    },
    names: [],
    threads: [MAIN_THREAD],
    counters,
    pauses: [],
  };
}

/** A copy of a batch's frames, counters and pauses, without its zones and code. */
export function framesAlone(batch: FrameBatch): FrameBatch {
  const alone = emptyBatch(batch.t.length, 0, [...batch.counters.keys()]);
  for (const column of ["t", "ms", "cpuMs", "gpuMs"] as const) alone[column].set(batch[column]);
  for (const [name, values] of batch.counters) alone.counters.get(name)?.set(values);
  alone.pauses = batch.pauses;
  return alone;
}

type ColumnType<T> = new (buffer: ArrayBuffer, offset: number, length: number) => T;
type PlainZones = NonNullable<Profile["frames"][number]["zones"]>;

export function indexOf(indexes: Map<string, number>, name: string): number {
  if (!indexes.has(name)) indexes.set(name, indexes.size);
  return indexes.get(name) ?? 0;
}

type PlacedZone = Record<"thread" | "depth" | "start" | "ms", number>;

/** Whether each thread's zones are listed by start, and each begins inside the parent that the list gives it. */
function listedInOrder(zones: PlacedZone[]): boolean {
  const open: PlacedZone[] = [];
  return zones.every((zone) => {
    if (open.at(-1)?.thread !== zone.thread) open.length = 0;
    if (zone.start < (open.at(-1)?.start ?? zone.start)) return false;
    while ((open.at(-1)?.depth ?? -1) >= zone.depth) open.pop();
    const parent = open.at(-1);
    open.push(zone);
    return parent ? zone.start < parent.start + parent.ms || zone.ms === 0 : zone.depth === 0;
  });
}

/** Gives depths to the zones of each thread that has only times. */
function withDepths(zones: PlainZones): PlainZones {
  if (!zones.some(({ start, depth }) => start !== undefined && depth === undefined)) return zones;
  const byThread = groupBy(zones, (zone) => zone.thread ?? MAIN_THREAD);
  return [...byThread.values()].flatMap((own) => (nestsByTime(own) ? nestByTime(own) : own));
}

/** Fills in starts and puts the zones in the batch's order: many profilers list a zone when it ends. */
function orderZones(zones: PlainZones, threads: Map<string, number>) {
  const nextStart = new Map<number, number[]>();
  const placed = withDepths(zones)
    .map(({ name, ms, depth = 0, ...zone }) => {
      const thread = indexOf(threads, zone.thread ?? MAIN_THREAD);
      const next = nextStart.get(thread) ?? [];
      const start = zone.start ?? next[depth] ?? 0;
      next[depth] = start + ms;
      next[depth + 1] = start;
      nextStart.set(thread, next);
      return { name, ms, depth, thread, start };
    })
    .sort((a, b) => a.thread - b.thread);
  // Where starts are equal, as when a sender leaves them all at 0, only the list says whose child a zone is.
  if (listedInOrder(placed)) return placed;
  return placed.sort((a, b) => a.thread - b.thread || a.start - b.start || (a.ms === 0 ? 0 : a.depth - b.depth));
}

/** A frame without `t` has NaN there until `placeFrames` has run. */
export function toFrameBatch({ frames, pauses = [], code, summary }: Profile): FrameBatch {
  const zoneCount = frames.reduce((count, frame) => count + (frame.zones?.length ?? 0), 0);
  const batch = emptyBatch(frames.length, zoneCount);
  const names = new Map<string, number>();
  const threads = new Map([[MAIN_THREAD, 0]]);
  let z = 0;
  for (const [i, frame] of frames.entries()) {
    batch.t[i] = frame.t ?? Number.NaN;
    batch.ms[i] = frame.ms;
    batch.cpuMs[i] = frame.cpuMs ?? Number.NaN;
    batch.gpuMs[i] = frame.gpuMs ?? Number.NaN;
    for (const zone of orderZones(frame.zones ?? [], threads)) {
      batch.zones.name[z] = indexOf(names, zone.name);
      batch.zones.thread[z] = zone.thread;
      batch.zones.depth[z] = zone.depth;
      batch.zones.startMs[z] = zone.start;
      batch.zones.ms[z++] = zone.ms;
    }
    batch.zoneStart[i + 1] = z;
    for (const [name, value] of Object.entries(frame.counters ?? {})) {
      if (typeof value !== "number") continue;
      const column = batch.counters.get(name) ?? unmeasured(frames.length);
      column[i] = value;
      batch.counters.set(name, column);
    }
  }
  if (summary) batch.held = allHeld(batch);
  return { ...batch, names: [...names.keys()], threads: [...threads.keys()], pauses, code };
}

/** Lets each frame without a time follow the frame before it, beginning at the message's `t`. */
export function placeFrames(batch: FrameBatch, t: number): void {
  let next = t;
  for (let i = 0; i < batch.t.length; i++) {
    if (Number.isNaN(batch.t[i])) batch.t[i] = next;
    next = (batch.t[i] ?? 0) + (batch.ms[i] ?? 0);
  }
}
