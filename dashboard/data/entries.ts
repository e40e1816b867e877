import type { Api } from "../../shared/api/client.ts";
import { getWindow } from "../../shared/api/sessions.ts";
import { inflated, unlessUnreadable } from "../../shared/protocol/payload.ts";
import { decodeRecords, encodeRecords } from "../../shared/protocol/records.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { TimeSlicer } from "../../shared/time-slicer.ts";
import { type Entry, entryOf } from "../../shared/timeline/entry.ts";
import { Timeline } from "../../shared/timeline/timeline.ts";
import { gunzip } from "./gunzip.ts";
import type { Span } from "./span.ts";

/** Reading gives way to drawing and input. Where those are slow, it takes as long as they did. */
const SLICING = {
  sliceMs: 8,
  growth: { share: 1, mostMs: 40 },
  pause: () => new Promise((resolve) => setTimeout(resolve)),
};

/** No limits are needed here, since the console has already checked each of these messages. */
const payloadOptions = { gunzip, maxJsonDepth: Infinity };

/** Inflates the gzipped payloads among some records. The worker does this, so that the page does not have to. */
export const inflateRecords = (records: Uint8Array): Uint8Array =>
  encodeRecords(
    decodeRecords(records).map((one) => ({
      ...one,
      payload: unlessUnreadable(() => inflated(one.payload, payloadOptions)) ?? one.payload,
    })),
  );

/** One session's entries in a message of the feed. */
export const feedEntries = (records: Uint8Array, session: string): Entry[] =>
  decodeRecords(records).flatMap((message) => (message.session === session && entryOf(message, payloadOptions)) || []);

/** The entries that a timeline needs for a span of a session, which may be open at its end. */
export async function fetchEntries(
  api: Api,
  key: SessionKey,
  { from, to, kinds }: Span & { kinds: UpKind[] },
  signal?: AbortSignal,
): Promise<Entry[]> {
  const query = { from, to: to === Infinity ? undefined : to, kinds };
  const response = await api(getWindow, { params: key, query, signal });
  const messages = decodeRecords(new Uint8Array(await response.arrayBuffer()));
  const entries: Entry[] = [];
  const slicer = new TimeSlicer(SLICING);
  for (const message of messages) {
    const entry = entryOf(message, payloadOptions);
    if (entry) entries.push(entry);
    if (!slicer.isUsedUp) continue;
    await slicer.rest();
    signal?.throwIfAborted();
  }
  return entries;
}

/** Like `fetchEntries`, but returns the entries in a new timeline. */
export async function fetchTimeline(...request: Parameters<typeof fetchEntries>): Promise<Timeline> {
  const timeline = new Timeline();
  for (const entry of await fetchEntries(...request)) timeline.add(entry);
  return timeline;
}
