import type { Series, SeriesQuery } from "../../../shared/api/topics.ts";
import type { PayloadOptions } from "../../../shared/protocol/payload.ts";
import type { Store } from "../../store/store.ts";
import { olderThan } from "./history.ts";
import { inflate } from "./preview.ts";

const MAX_MESSAGES = 5000;
const MAX_BYTES = 4 * 1024 * 1024;
const MAX_POINTS = 300;
const utf8 = new TextDecoder();

type Point = Series["points"][number];

function numberAt(json: Uint8Array, field: string[]): number | undefined {
  try {
    let value: unknown = JSON.parse(utf8.decode(json));
    for (const key of field) {
      value = typeof value === "object" && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
    }
    return typeof value === "number" && Number.isFinite(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Keeps the least and the greatest point of each stretch, in their order, so that no spike is lost. */
function thin(points: Point[]): Point[] {
  if (points.length <= MAX_POINTS) return points;
  const size = Math.ceil((points.length * 2) / MAX_POINTS);
  return Array.from({ length: Math.ceil(points.length / size) }, (_, i) => {
    const stretch = points.slice(i * size, (i + 1) * size);
    const byValue = stretch.toSorted((a, b) => a.value - b.value);
    return stretch.filter((point) => point === byValue[0] || point === byValue.at(-1));
  }).flat();
}

export async function seriesOf(store: Store, query: SeriesQuery, { gunzip }: PayloadOptions): Promise<Series> {
  const before = query.at === undefined ? undefined : { time: query.at, id: Infinity };
  const points: Point[] = [];
  let messages = 0;
  let bytes = 0;
  let older = false;
  for await (const { time, payload } of olderThan(store, query.topic, before, MAX_MESSAGES)) {
    older = messages++ === MAX_MESSAGES || bytes > MAX_BYTES;
    if (older) break;
    const json = inflate(payload, gunzip) ?? payload;
    bytes += json.length;
    const value = numberAt(json, query.field);
    if (value !== undefined) points.push({ time, value });
  }
  return { points: thin(points.reverse()), values: points.length, older };
}
