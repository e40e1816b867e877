import { LRUCache } from "lru-cache";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { listMessages } from "../../../shared/api/messages.ts";
import {
  CANCELLED,
  describeMissing,
  type ExportProgress,
  exportRecording,
  getExportProgress,
} from "../../../shared/api/recordings.ts";
import type { StoredMessage } from "../../../shared/protocol/message.ts";
import type { Core, Feature } from "../../feature.ts";
import { route, streamed } from "../../http/route.ts";
import { writeLines } from "../formats/json/write-lines.ts";
import { withoutReplayed } from "../replay/replayed.ts";
import { fractionAt, type Selected, select } from "../selection.ts";
import { inSmallBatches } from "../small-batches.ts";
import { ExportProcess } from "./export-process.ts";
import { startReading } from "./start-reading.ts";

const MAX_REMEMBERED = 100;
const COUNTED_TOPICS = { past: 10_000, size: 10_000 };

/** Progress goes by count where the `total` is known, and otherwise by time. */
async function* counted(
  selected: Selected,
  withReplayed: boolean,
  progress: ExportProgress,
  total?: number,
): AsyncIterable<StoredMessage[]> {
  const leaveOut = (messages: number): void => {
    if (messages > 0) progress.replayedLeftOut = (progress.replayedLeftOut ?? 0) + messages;
  };
  for await (const batch of withReplayed ? selected.batches() : withoutReplayed(selected, leaveOut)) {
    yield batch;
    progress.messages += batch.length;
    const fraction = total ? Math.min(1, progress.messages / total) : fractionAt(selected, batch.at(-1)?.time);
    progress.fraction = Math.max(progress.fraction, fraction);
  }
}

async function* watched(
  chunks: AsyncIterable<Uint8Array>,
  progress: ExportProgress,
  cancelled: AbortSignal,
): AsyncIterable<Uint8Array> {
  let ending: Partial<ExportProgress> = { state: "failed", error: CANCELLED };
  try {
    yield* chunks;
    ending = { state: "done", fraction: 1 };
  } catch (error) {
    if (!cancelled.aborted) ending.error = error instanceof Error ? error.message : String(error);
    throw error;
  } finally {
    Object.assign(progress, ending);
  }
}

const fileName = (name: string, format: string): string =>
  `${
    name
      .replace(/[^\w-]+/g, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 200) || "topics"
  }.${format}`;

/** `inForce` and `clipEnd` say how a clip was cut. They are no part of the message as it came. */
async function* unmarked(batches: AsyncIterable<StoredMessage[]>): AsyncIterable<StoredMessage[]> {
  for await (const batch of batches)
    yield batch.map((one) => (one.inForce || one.clipEnd ? { ...one, inForce: undefined, clipEnd: undefined } : one));
}

export function startExports(core: Core): Feature {
  const { store } = core;
  const writer = new ExportProcess(core);
  const progresses = new LRUCache<string, ExportProgress>({ max: MAX_REMEMBERED });
  const routes = [
    route(listMessages, ({ query: { topic, order, ...rest } }) => {
      const batches = store.messages({ ...rest, filter: topic, newestFirst: order === "desc" });
      return streamed(writeLines(inSmallBatches(unmarked(batches))), { "content-type": listMessages.response });
    }),
    route(exportRecording, async ({ query: { format, id, withReplayed = false, partial, ...selection }, request }) => {
      const progress: ExportProgress = { state: "running", messages: 0, fraction: 0 };
      if (id) progresses.set(id, progress);
      function fail(error: Error): never {
        Object.assign(progress, { state: "failed", error: error.message });
        throw error;
      }
      writer.prepare();
      const selected = await select(core, selection).catch(fail);
      async function checkWhole(): Promise<void> {
        const missing = await selected.missing();
        if (missing.length === 0) return;
        progress.missing = missing;
        if (!partial) throw new ApiError(409, `${describeMissing(missing)} Add partial=true for what is left.`);
      }
      await checkWhole().catch(fail);
      const wholeTopics = id && (selection.session ?? selection.from ?? selection.to) === undefined;
      const topics = wholeTopics ? await store.topics(selection.topic, COUNTED_TOPICS) : [];
      const total =
        topics.length < COUNTED_TOPICS.size ? topics.reduce((sum, { messages }) => sum + messages, 0) : undefined;
      async function* batches(): AsyncGenerator<StoredMessage[]> {
        yield* counted(selected, withReplayed, progress, total);
        // The export may have been the first to meet the damage.
        await checkWhole();
      }
      const file = writer.write(format, await startReading(batches(), request.signal).catch(fail), request.signal);
      return streamed(watched(file, progress, request.signal), {
        "content-type": exportRecording.response,
        "content-disposition": `attachment; filename="${fileName(selected.name, format)}"`,
      });
    }),
    route(getExportProgress, ({ params }) => {
      const progress = progresses.get(params.id);
      if (!progress) throw new ApiError(404, "No recent export has this id. It may not have begun yet.");
      return progress;
    }),
  ];
  return { routes, close: () => writer.close() };
}
