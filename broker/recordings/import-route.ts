import { ApiError } from "../../shared/api/endpoint.ts";
import { type ImportReport, importRecording, type ReadHints, type Selection } from "../../shared/api/recordings.ts";
import { topicMatcher } from "../../shared/protocol/filters.ts";
import type { Message } from "../../shared/protocol/message.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";
import { parseTopic, type SessionKey, sessionPath } from "../../shared/protocol/topics.ts";
import type { Core } from "../feature.ts";
import { type Route, route } from "../http/route.ts";
import { payloadOptions } from "../ingest/payload-options.ts";
import { readMessage } from "../ingest/read-message.ts";
import { Stamper } from "../ingest/stamper.ts";
import type { Reading } from "../store/store.ts";
import { readRecording } from "./formats/read-recording.ts";
import { FileError, FileReading } from "./formats/reading.ts";
import { inTurns } from "./turns.ts";

const MAX_LISTED_SESSIONS = 100;
/** Each batch costs a trip to the store's thread, which smaller ones would not repay. */
const BATCH_MESSAGES = 2000;
const BATCH_BYTES = 512 * 1024;
/** So that reading goes on while the store waits for the disk. */
const BATCHES_AHEAD = 3;

function selector({ topic, session, from = -Infinity, to = Infinity }: Selection): (message: Message) => boolean {
  const matches = topic ? topicMatcher(topic) : () => true;
  return (message) => {
    const time = (session ? message.t : message.time) ?? Number.NaN;
    if (!(time >= from && time < to && matches(message.topic))) return false;
    if (!session || session === message.session) return true;
    const parts = parseTopic(message.topic);
    return !!parts && session === sessionPath({ ...parts, session: message.session ?? "" });
  };
}

function stamp(stamper: Stamper, options: PayloadOptions, message: Message): { message: Message; reading?: Reading } {
  // Only an `up` message has a session, and then a time in it, whatever a file says.
  if (message.session !== undefined && parseTopic(message.topic)?.way !== "up") message.session = undefined;
  const reading = stamper.stamp(message, readMessage(message, options));
  message.t = message.session === undefined ? undefined : (message.t ?? 0);
  return { message, reading };
}

async function importFile(
  { store, limits }: Core,
  chunks: AsyncIterable<Uint8Array>,
  query: Selection & ReadHints,
): Promise<ImportReport> {
  const file = new FileReading(query, limits.maxPacketBytes);
  const stamper = new Stamper();
  const options = payloadOptions(limits);
  const selects = selector(query);
  const sessions = new Map<string, SessionKey>();
  const target = store.beginImport();
  let messages = 0;
  let added = 0;
  let waiting: ReturnType<typeof stamp>[] = [];
  let waitingBytes = 0;
  const adding: Promise<number>[] = [];
  /** The store works on the batches while the next is read. */
  async function handOver(maxAhead: number): Promise<void> {
    const batch = waiting.length > 0 ? target.add(waiting) : Promise.resolve(0);
    // Its failure is met at a later await, and must not count as unhandled before that.
    batch.catch(() => {});
    adding.push(batch);
    [waiting, waitingBytes] = [[], 0];
    while (adding.length > maxAhead) added += (await adding.shift()) ?? 0;
  }
  try {
    for await (const batch of inTurns(readRecording(chunks, file))) {
      for (const message of batch) {
        const item = stamp(stamper, options, message);
        if (!selects(message)) continue;
        const key = item.reading?.key;
        if (key && sessions.size < MAX_LISTED_SESSIONS) sessions.set(sessionPath(key), key);
        waiting.push(item);
        waitingBytes += message.payload.length;
        messages++;
      }
      if (waiting.length >= BATCH_MESSAGES || waitingBytes >= BATCH_BYTES) await handOver(BATCHES_AHEAD);
    }
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    const outcome = messages > 0 ? `The ${messages} messages before that were imported.` : "Nothing was imported.";
    throw new ApiError(422, `${error.message} ${outcome}`);
  } finally {
    await handOver(0).finally(() => target.end());
  }
  return { format: file.format, messages, added, sessions: [...sessions.values()], findings: file.findings };
}

/** `onImported` is called after each import, also one that failed part of the way. */
export const importRoute = (core: Core, onImported: () => void): Route =>
  route(importRecording, async ({ query, request }) => {
    const body = (request.body ?? new Blob().stream()).getReader();
    const chunks = async function* (): AsyncIterable<Uint8Array> {
      const read = () =>
        body.read().catch(() => Promise.reject(new ApiError(400, "The upload broke off. Import it again.")));
      for (let next = await read(); !next.done; next = await read()) yield next.value;
    };
    try {
      return await importFile(core, chunks(), query);
    } finally {
      onImported();
      // A browser reads no answer until it has sent the whole file.
      for await (const _ of chunks());
    }
  });
