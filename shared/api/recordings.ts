import { z } from "zod";
import { filterSchema } from "../protocol/filters.ts";
import { idSchema } from "../protocol/topics.ts";
import { endpoint, rangeQuery } from "./endpoint.ts";

export const exportFormats = ["mcap", "jsonl", "csv"] as const;
export type ExportFormat = (typeof exportFormats)[number];

/** A part of a recording. With a session, `from` and `to` are its milliseconds; otherwise Unix ones. */
export const selectionSchema = rangeQuery.extend({
  topic: filterSchema.optional(),
  session: z
    .string()
    .regex(/^([\w-]{1,64}\/[\w-]{1,64}\/)?[\w-]{1,64}$/, "must be a session id, or GAME/DEVICE/SESSION")
    .optional(),
});
export type Selection = z.output<typeof selectionSchema>;

export const exportRecording = endpoint({
  method: "GET",
  path: "/api/export",
  summary: "Topics, a session or a clip of one, as a file. Give any new `id` to follow its progress",
  query: selectionSchema.extend({
    format: z.enum(exportFormats),
    id: idSchema.optional(),
    /** Also takes the copies that the console made in replays. */
    withReplayed: z.stringbool().optional(),
    /** Takes what damage to the store has left. Otherwise such an export is refused with 409, or broken off. */
    partial: z.stringbool().optional(),
  }),
  response: "application/octet-stream",
});

const exportProgressSchema = z.object({
  state: z.enum(["running", "done", "failed"]),
  messages: z.number(),
  /** The copies from replays that were passed over, if any. */
  replayedLeftOut: z.number().optional(),
  /** What damage to the store has taken of the selection, if anything. */
  missing: z.array(z.string()).optional(),
  /** 0 to 1. */
  fraction: z.number(),
  error: z.string().optional(),
});
export type ExportProgress = z.output<typeof exportProgressSchema>;

export const describeMissing = (missing: string[]): string =>
  `Damage to the store has taken ${missing.slice(0, 5).join("; ")}${missing.length > 5 ? `; and ${missing.length - 5} more parts` : ""}. A backup may have them.`;

/** The `error` of an export whose reader left. */
export const CANCELLED = "The download was cancelled.";

export const getExportProgress = endpoint({
  method: "GET",
  path: "/api/export/:id",
  summary: "How far a recent export has come",
  response: exportProgressSchema,
});

const payloadEncodings = ["text", "base64"] as const;

/** What settles an ambiguous file. A refusal names the flag, which is how the dashboard knows what to ask. */
const readHintsSchema = z.object({
  timeZone: z.string().optional(),
  payloads: z.enum(payloadEncodings).optional(),
  /** Imports a capture although the console seems to have recorded its messages itself. */
  again: z.stringbool().optional(),
});
export type ReadHints = z.output<typeof readHintsSchema>;
export const hintFlags = { timeZone: "--time-zone", payloads: "--payloads", again: "--again" } as const;

const findingSchema = z.object({
  /** `loss` came before the import, `cut` is the file's early end, `skipped` was unreadable, a `note` lost nothing. */
  kind: z.enum(["loss", "cut", "skipped", "note"]),
  text: z.string(),
  count: z.number(),
  /** Where it was first met, such as "line 8". */
  place: z.string().optional(),
  /** What stood there. */
  example: z.string().optional(),
});
export type Finding = z.output<typeof findingSchema>;

export const describeFinding = ({ text, count, place, example }: Finding): string =>
  place ? `${text} (${count > 1 ? `${count} times, first at ${place}` : place}${example ? `: ${example}` : ""})` : text;

const importReportSchema = z.object({
  format: z.string(),
  /** Read from the file and selected. */
  messages: z.number(),
  /** Those of them that the recording lacked. */
  added: z.number(),
  /** The first hundred sessions in the file. */
  sessions: z.array(z.object({ game: z.string(), device: z.string(), session: z.string() })),
  findings: z.array(findingSchema),
});
export type ImportReport = z.output<typeof importReportSchema>;

export const importRecording = endpoint({
  method: "POST",
  path: "/api/import",
  summary:
    "Adds a file's messages to the recording and publishes nothing. 422 if it is ambiguous, unknown or without messages",
  query: selectionSchema.extend(readHintsSchema.shape),
  body: "application/octet-stream",
  response: importReportSchema,
});
