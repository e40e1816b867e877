import type { ExportFormat } from "../../../shared/api/recordings.ts";
import type { Limits } from "../../../shared/protocol/limits.ts";
import type { ForeignChannel } from "../formats/mcap/foreign-channel.ts";

// What the console and its export process read from each other.

export interface ExportPart {
  /** Messages, for `readBlock`. */
  block: Uint8Array;
  /** The imported MCAP channels that these messages use, and that no earlier part has sent. */
  channels: [key: string, channel: ForeignChannel][];
}

export interface ConsoleFunctions {
  parts(job: number): AsyncIterable<ExportPart>;
}

export interface WriterFunctions {
  file(job: number, format: ExportFormat, limits: Limits): AsyncIterable<Uint8Array>;
}
