import { ApiError } from "../../shared/api/endpoint.ts";
import { listMessages } from "../../shared/api/messages.ts";
import {
  type ExportFormat,
  type ExportProgress,
  exportRecording,
  getExportProgress,
} from "../../shared/api/recordings.ts";
import type { Message } from "../../shared/protocol/message.ts";
import type { PayloadOptions } from "../../shared/protocol/payload.ts";
import type { Core } from "../feature.ts";
import { type Route, route, streamed } from "../http/route.ts";
import { payloadOptions } from "../ingest/payload-options.ts";
import { writeCsv } from "./formats/csv.ts";
import { writeLines } from "./formats/json-lines.ts";
import { writeMcap } from "./formats/mcap/write-mcap.ts";
import { fractionAt, type Selected, select } from "./selection.ts";
import { inTurns } from "./turns.ts";

const MAX_REMEMBERED = 100;

type Writer = (batches: AsyncIterable<Message[]>, options: PayloadOptions) => AsyncIterable<Uint8Array>;

const writers: Record<ExportFormat, Writer> = { mcap: writeMcap, jsonl: writeLines, csv: writeCsv };

/** Progress goes by count where the `total` is known, and otherwise by time. */
async function* counted(selected: Selected, progress: ExportProgress, total?: number): AsyncIterable<Message[]> {
  for await (const batch of inTurns(selected.batches())) {
    yield batch;
    progress.messages += batch.length;
    const fraction = total ? Math.min(1, progress.messages / total) : fractionAt(selected, batch.at(-1)?.time);
    progress.fraction = Math.max(progress.fraction, fraction);
  }
}

async function* watched(chunks: AsyncIterable<Uint8Array>, progress: ExportProgress): AsyncIterable<Uint8Array> {
  let ending: Partial<ExportProgress> = { state: "failed", error: "The download was cancelled." };
  try {
    yield* chunks;
    ending = { state: "done", fraction: 1 };
  } catch (error) {
    ending.error = error instanceof Error ? error.message : String(error);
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

/** `inForce` says how a clip was cut. It is no part of the message as it came. */
async function* unmarked(batches: AsyncIterable<Message[]>): AsyncIterable<Message[]> {
  for await (const batch of batches) yield batch.map((one) => (one.inForce ? { ...one, inForce: undefined } : one));
}

export function exportRoutes({ store, limits }: Core): Route[] {
  const progresses = new Map<string, ExportProgress>();
  return [
    route(listMessages, ({ query: { topic, order, ...rest } }) => {
      const batches = store.messages({ ...rest, filter: topic, newestFirst: order === "desc" });
      return streamed(writeLines(inTurns(unmarked(batches))), { "content-type": listMessages.response });
    }),
    route(exportRecording, async ({ query: { format, id, ...selection } }) => {
      const progress: ExportProgress = { state: "running", messages: 0, fraction: 0 };
      if (id) progresses.set(id, progress);
      if (progresses.size > MAX_REMEMBERED) progresses.delete(progresses.keys().next().value ?? "");
      const selected = await select(store, selection).catch((error: Error) => {
        Object.assign(progress, { state: "failed", error: error.message });
        throw error;
      });
      const wholeTopics = id && (selection.session ?? selection.from ?? selection.to) === undefined;
      const total = wholeTopics
        ? (await store.topics(selection.topic)).reduce((sum, { messages }) => sum + messages, 0)
        : undefined;
      const write = writers[format];
      return streamed(watched(write(counted(selected, progress, total), payloadOptions(limits)), progress), {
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
}
