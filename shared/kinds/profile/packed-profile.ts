import { z } from "zod";
import { integersSchema, isJsonObject, type JsonObject, nameSchema } from "../../protocol/fields.ts";
import { lenient } from "../../protocol/lenient.ts";
import { protocolLimits } from "../../protocol/limits.ts";
import { UnreadableError } from "../../protocol/payload.ts";
import { pauseSchema } from "../profile.ts";
import { codeRunSchema } from "./code-run.ts";
import { allHeld, emptyBatch, type FrameBatch, MAIN_THREAD } from "./frame-batch.ts";

function isMeasured(value: unknown): boolean {
  if (!Array.isArray(value)) return false;
  for (let i = 0; i < value.length; i++) if (value[i] !== null && !Number.isFinite(value[i])) return false;
  return true;
}

const measuredSchema = z.custom<(number | null)[]>(isMeasured, "must be an array of numbers and nulls");

/** Which zones a frame has. Most frames of a game have the same ones, so a batch lists each layout once. */
const layoutSchema = z.object({ name: integersSchema, depth: integersSchema, thread: integersSchema.optional() });

export type ZoneLayout = z.output<typeof layoutSchema>;

/** The packed form: a batch of frames that stands alone. Times are whole microseconds; `null` is not measured. */
export const packedProfileSchema = z.object({
  packed: z.literal(1),
  frames: z.object({
    /** From the end of the frame before to this one's start; the first is the session time itself. */
    gapUs: integersSchema,
    us: integersSchema,
    cpuUs: measuredSchema.optional(),
    gpuUs: measuredSchema.optional(),
    /** An index into `layouts`. */
    layout: integersSchema,
  }),
  names: z.array(nameSchema),
  threads: z.array(nameSchema).min(1).optional(),
  layouts: z.array(layoutSchema),
  zones: z.object({
    /** From the end of the zone's last sibling, or else its parent's start, or else the frame's start. */
    gapUs: integersSchema,
    us: integersSchema,
  }),
  counters: z
    .array(z.object({ name: nameSchema, values: measuredSchema }))
    .max(protocolLimits.maxCounters)
    .optional(),
  pauses: z.array(pauseSchema).optional(),
  code: lenient(codeRunSchema),
  summary: lenient(z.boolean()),
});

export type PackedProfile = z.output<typeof packedProfileSchema>;

function expect(holds: boolean, field: string, rule: string): void {
  if (!holds) throw new UnreadableError(`${field}: ${rule}`);
}

function within(column: number[], end: number): boolean {
  for (let i = 0; i < column.length; i++) if ((column[i] ?? 0) < 0 || (column[i] ?? 0) >= end) return false;
  return true;
}

const haveLength = (columns: unknown[][], length: number): boolean => columns.every((c) => c.length === length);

function checkColumns({ frames, layouts, zones, names, threads = [MAIN_THREAD], counters = [] }: PackedProfile): void {
  const frameColumns = [...Object.values(frames), ...counters.map((counter) => counter.values)];
  expect(haveLength(frameColumns, frames.us.length), "frames", "every column and counter must hold one value a frame");
  expect(within(frames.us, Infinity), "frames.us", "must not be negative");
  expect(within(frames.layout, layouts.length), "frames.layout", "must be indexes into layouts");
  for (const layout of layouts) {
    const { name, thread = [], depth } = layout;
    expect(haveLength(Object.values(layout), name.length), "layouts", "every column must hold one value a zone");
    expect(within(name, names.length), "layouts.name", "must be indexes into names");
    expect(within(thread, threads.length), "layouts.thread", "must be indexes into threads");
    expect(within(depth, protocolLimits.maxZoneDepth + 1), "layouts.depth", "is out of range");
  }
  const zoneCount = frames.layout.reduce((sum, index) => sum + (layouts[index]?.name.length ?? 0), 0);
  expect(haveLength(Object.values(zones), zoneCount), "zones", "every column must hold one value a zone");
  expect(within(zones.us, Infinity), "zones.us", "must not be negative");
}

const NO_ZONES: ZoneLayout = { name: [], depth: [] };

/** The fields of a packed batch that has not been checked, as if its frames had no zones. */
export function withoutZones({ frames, ...others }: JsonObject): JsonObject {
  const layout = isJsonObject(frames) && Array.isArray(frames.layout) && frames.layout.map(() => 0);
  const zones = { gapUs: [], us: [] };
  return { ...others, frames: layout ? { ...frames, layout } : frames, layouts: [NO_ZONES], names: [], zones };
}

/** Throws `UnreadableError` if the columns do not fit together. Zones that are left out are still checked. */
export function unpackProfile(packed: PackedProfile, withZones = true): FrameBatch {
  checkColumns(packed);
  const { frames, zones, counters = [] } = packed;
  const batch = emptyBatch(
    frames.us.length,
    withZones ? zones.us.length : 0,
    counters.map((counter) => counter.name),
  );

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
    const layout = (withZones && packed.layouts[frames.layout[i] ?? 0]) || NO_ZONES;
    for (let n = 0, lastThread = -1; n < layout.name.length; n++, z++) {
      const thread = layout.thread?.[n] ?? 0;
      if (thread !== lastThread) nextStartUs.fill(0);
      lastThread = thread;
      const depth = layout.depth[n] ?? 0;
      const zoneUs = zones.us[z] ?? 0;
      const zoneStartUs = (nextStartUs[depth] ?? 0) + (zones.gapUs[z] ?? 0);
      nextStartUs[depth] = zoneStartUs + zoneUs;
      nextStartUs[depth + 1] = zoneStartUs;
      batch.zones.name[z] = layout.name[n] ?? 0;
      batch.zones.thread[z] = thread;
      batch.zones.depth[z] = depth;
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
  batch.code = packed.code;
  if (packed.summary) batch.held = allHeld(batch);
  return batch;
}
