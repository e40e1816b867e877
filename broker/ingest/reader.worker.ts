// Reads payloads for the recorder, and answers with only what the main thread needs of each.
import { workerData } from "node:worker_threads";
import type { Limits } from "../../shared/protocol/limits.ts";
import { kinds, type UpKind } from "../../shared/protocol/registry.ts";
import { serveParent } from "../rpc/thread.ts";
import { payloadOptions } from "./payload-options.ts";
import { type Content, readWhole } from "./read-message.ts";

const options = payloadOptions(workerData as Limits);

/** `bytes` holds the payloads one after another. Only the answers are kept, so that each bulk is garbage at once. */
const answering =
  <Answer>(answerOf: (content: Content) => Answer) =>
  (bytes: Uint8Array, lengths: number[], payloadKinds: UpKind[]): Answer[] => {
    let end = 0;
    return payloadKinds.map((kind, i) => {
      const start = end;
      end += lengths[i] ?? 0;
      return answerOf(readWhole(kind, Buffer.from(bytes.buffer, start, end - start), options));
    });
  };

function outlined(content: Content): Content {
  const { payload } = content;
  if (payload) Object.assign(payload, { value: kinds[payload.kind].outline?.(payload.value) ?? payload.value });
  return content;
}

const functions = { outlines: answering(outlined), faults: answering(({ fault }) => fault) };
export type ReaderFunctions = typeof functions;

serveParent(functions);
