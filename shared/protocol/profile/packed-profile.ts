import { z } from "zod";
import { integersSchema, nameSchema } from "../fields.ts";
import { pauseSchema } from "../kinds/profile.ts";
import { protocolLimits } from "../limits.ts";
import { UnreadableError } from "../payload.ts";
import { emptyBatch, type FrameBatch, MAIN_THREAD } from "./frame-batch.ts";

function isMeasured(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  for (let i = 0; i < value.length; i++) if (value[i] !== null && !Number.isFinite(value[i])) return false;
  return true;
}

const measuredSchema = z.custom<(number | null)[]>(isMeasured, "must be an array of numbers and nulls");

/** The packed form: a batch of frames that stands alone. Times are whole microseconds; `null` is not measured. */
export const packedProfileSchema = z.object({
  packed: z.literal(1),
  frames: z.object({
    /** From the end of the frame before to this one's start; the first is the session time itself. */
    gapUs: integersSchema,
    us: integersSchema,
    cpuUs: measuredSchema.optional(),
    gpuUs: measuredSchema.optional(),
    /** How many zones each frame has. */
    zones: integersSchema,
  }),
  names: z.array(nameSchema),
  threads: z.array(nameSchema).min(1).optional(),
  zones: z.object({
    name: integersSchema,
    thread: integersSchema.optional(),
    depth: integersSchema,
    /** From the end of the zone's last sibling, or else its parent's start, or else the frame's start. */
    gapUs: integersSchema,
    us: integersSchema,
  }),
  counters: z
    .array(z.object({ name: nameSchema, values: measuredSchema }))
    .max(protocolLimits.maxCounters)
    .optional(),
  pauses: z.array(pauseSchema).optional(),
});

export type PackedProfile = z.output<typeof packedProfileSchema>;

function expect(holds: boolean, field: string, rule: string): void {
  if (!holds) throw new UnreadableError(`${field}: ${rule}`);
}

function within(column: number[], end: number): boolean {
  for (let i = 0; i < column.length; i++) if ((column[i] ?? 0) < 0 || (column[i] ?? 0) >= end) return false;
  return true;
}

function checkColumns({ frames, zones, names, threads = [MAIN_THREAD], counters = [] }: PackedProfile): void {
  const frameColumns = [...Object.values(frames), ...counters.map((counter) => counter.values)];
  const zoneCount = frames.zones.reduce((sum, count) => sum + count, 0);
  const sameLength = (columns: unknown[][], length: number): boolean => columns.every((c) => c.length === length);
  expect(sameLength(frameColumns, frames.us.length), "frames", "every column and counter must hold one value a frame");
  expect(sameLength(Object.values(zones), zoneCount), "zones", "every column must hold one value a zone");
  expect(within(frames.us, Infinity) && within(frames.zones, Infinity), "frames", "us and zones must not be negative");
  expect(within(zones.us, Infinity), "zones.us", "must not be negative");
  expect(within(zones.name, names.length), "zones.name", "must be indexes into names");
  expect(within(zones.thread ?? [], threads.length), "zones.thread", "must be indexes into threads");
  expect(within(zones.depth, protocolLimits.maxZoneDepth + 1), "zones.depth", "is out of range");
}

/** Throws `UnreadableError` if the columns do not fit together. Zones that are left out are still checked. */
export function unpackProfile(packed: PackedProfile, withZones = true): FrameBatch {
  checkColumns(packed);
  const { frames, counters = [] } = packed;
  const zones: PackedProfile["zones"] = withZones ? packed.zones : { name: [], depth: [], gapUs: [], us: [] };
  const batch = emptyBatch(
    frames.us.length,
    zones.us.length,
    counters.map((counter) => counter.name),
  );
  batch.zones.name.set(zones.name);
  batch.zones.depth.set(zones.depth);
  batch.zones.thread.set(zones.thread ?? []);

  const nextStartUs = [0];
  let endUs = 0;
  let z = 0;
  for (let i = 0; i < frames.us.length; i++) {
    const us = frames.us[i] ?? 0;
    const startUs = endUs + (frames.gapUs[i] ?? 0);
    expect(startUs >= 0, "frames.gapUs", "must not put a frame before the session's start");
    endUs = startUs + us;
    batch.t[i] = startUs / 1000;
    batch.ms[i] = us / 1000;
    batch.cpuMs[i] = (frames.cpuUs?.[i] ?? Number.NaN) / 1000;
    batch.gpuMs[i] = (frames.gpuUs?.[i] ?? Number.NaN) / 1000;
    let thread = -1;
    for (const end = withZones ? z + (frames.zones[i] ?? 0) : 0; z < end; z++) {
      if (batch.zones.thread[z] !== thread) nextStartUs.fill(0);
      thread = batch.zones.thread[z] ?? 0;
      const depth = zones.depth[z] ?? 0;
      const zoneUs = zones.us[z] ?? 0;
      const zoneStartUs = (nextStartUs[depth] ?? 0) + (zones.gapUs[z] ?? 0);
      nextStartUs[depth] = zoneStartUs + zoneUs;
      nextStartUs[depth + 1] = zoneStartUs;
      batch.zones.startMs[z] = zoneStartUs / 1000;
      batch.zones.ms[z] = zoneUs / 1000;
    }
    batch.zoneStart[i + 1] = z;
  }
  for (const { name, values } of counters) {
    const column = batch.counters.get(name) ?? [];
    for (let i = 0; i < values.length; i++) column[i] = values[i] ?? Number.NaN;
  }
  batch.names = packed.names;
  batch.threads = packed.threads ?? batch.threads;
  batch.pauses = packed.pauses ?? batch.pauses;
  return batch;
}
