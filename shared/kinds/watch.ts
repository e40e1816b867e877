import { z } from "zod";
import { type JsonObject, jsonObjectSchema, optional } from "../protocol/fields.ts";
import { protocolLimits } from "../protocol/limits.ts";
import { kind } from "./kind.ts";

const MAX_WATCH_KEYS = 4096;
const MAX_BATCH_MS = 10_000;

const valuesSchema = jsonObjectSchema.refine((values) => {
  const keys = Object.keys(values);
  return keys.length <= MAX_WATCH_KEYS && keys.every((key) => key && key.length <= protocolLimits.maxNameChars);
}, `must have at most ${MAX_WATCH_KEYS} keys, of 1 to ${protocolLimits.maxNameChars} characters`);

/** The values in force at a moment. */
export const watchedSchema = z.object({ values: valuesSchema });
export type Watched = z.output<typeof watchedSchema>;

const watchSchema = watchedSchema.extend({
  /** `values` has every key, so nothing before this message matters. */
  whole: optional(z.boolean()),
  /** Further changes, each `ms` after the message's time. */
  later: optional(
    z
      .array(z.object({ ms: z.number().min(0).max(MAX_BATCH_MS), values: valuesSchema }))
      .refine((later) => later.every(({ ms }, i) => ms >= (later[i - 1]?.ms ?? 0)), "must be in order of ms"),
  ),
});
export type Watch = z.output<typeof watchSchema>;

export interface WatchChange {
  t: number;
  values: JsonObject;
  whole?: boolean;
}

/** The changes of a message whose time is `t`, in order. */
export const changesOf = ({ values, whole, later = [] }: Watch, t: number): WatchChange[] => [
  { t, values, whole },
  ...later.map(({ ms, values }) => ({ t: Math.max(t, Math.round((t + ms) * 1000) / 1000), values })),
];

export const watchKind = kind({
  qos: 1,
  retain: false,
  reader: ({ read }) => read(watchSchema),
  place: (value, t) => ({ standsAlone: value.whole === true, times: changesOf(value, t).map((change) => change.t) }),
  flow: "keyed",
  keys: (value) => changesOf(value, 0).flatMap(({ values }) => Object.keys(values)),
  inForceAtClipStart: true,
  tier: "outline",
});
