import type { Api } from "../../shared/api/client.ts";
import { getWindow } from "../../shared/api/sessions.ts";
import { decodeRecords } from "../../shared/protocol/records.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { type Entry, readEntry } from "../../shared/timeline/entry.ts";
import { gunzip } from "./gunzip.ts";
import type { Span } from "./span.ts";

/** The longest that reading keeps the thread from drawing and from input. */
const SLICE_MS = 8;

/** The console has read each of these messages within its own limits already. */
const payloadOptions = { gunzip, maxJsonDepth: Infinity };

/** One session's entries in a message of the feed. */
export const feedEntries = (records: Uint8Array, session: string): Entry[] =>
  decodeRecords(records).flatMap((message) => (message.session === session ? readEntry(message, payloadOptions) : []));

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
  let sliceEnd = performance.now() + SLICE_MS;
  for (const message of messages) {
    entries.push(readEntry(message, payloadOptions));
    if (performance.now() < sliceEnd) continue;
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return entries;
}
