// The process that writes exports.
import type { Message } from "../../../shared/protocol/message.ts";
import type { Caller } from "../../rpc/caller.ts";
import { serveConsole } from "../../rpc/process-channel.ts";
import { readBlock } from "../../store/block.ts";
import type { ForeignChannel } from "../formats/mcap/foreign-channel.ts";
import type { ConsoleFunctions, WriterFunctions } from "./protocol.ts";

/** The console passes on each piece in one go. */
const PIECE_BYTES = 1024 * 1024;

async function* inPieces(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield chunk.subarray(at, at + PIECE_BYTES);
  }
}

const caller: Caller<ConsoleFunctions> = serveConsole<WriterFunctions, ConsoleFunctions>(({ signal }) => ({
  async *file(job, format, limits) {
    const foreign = new Map<string, ForeignChannel>();
    async function* batches(): AsyncIterable<Message[]> {
      for await (const { block, channels } of caller.remote(signal).read("parts", job)) {
        for (const [key, channel] of channels) foreign.set(key, channel);
        yield readBlock(block).map((record) => record.toMessage());
      }
    }
    // Only the requested format is loaded, because the first export has to wait for every module.
    if (format === "csv") return yield* inPieces((await import("../formats/csv/write-csv.ts")).writeCsv(batches()));
    if (format !== "mcap")
      return yield* inPieces((await import("../formats/json/write-lines.ts")).writeLines(batches()));
    const [{ writeMcap }, { payloadOptions }] = await Promise.all([
      import("../formats/mcap/write-mcap.ts"),
      import("../../ingest/payload-options.ts"),
    ]);
    yield* inPieces(writeMcap(batches(), payloadOptions(limits), foreign));
  },
}));
