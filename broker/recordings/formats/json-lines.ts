import { z } from "zod";
import { sessionTimeSchema } from "../../../shared/protocol/envelope.ts";
import type { Message } from "../../../shared/protocol/message.ts";
import { idSchema } from "../../../shared/protocol/topics.ts";
import { asBuffer, exactText } from "../bytes.ts";
import { base64Field, jsonField, utf8Field } from "./fields.ts";
import { byLine, isBlank } from "./lines.ts";
import { type FormatReader, RecordError } from "./reading.ts";

export function lineOf({ time, topic, qos, retain, payload, session, t, inForce }: Message): string {
  const text = exactText(payload);
  const content =
    text === undefined
      ? `"payloadBase64":"${asBuffer(payload).toString("base64")}"`
      : `"payload":${JSON.stringify(text)}`;
  const stamp = session === undefined ? "" : `,"session":"${session}","t":${t}`;
  const mark = inForce ? `,"inForce":true` : "";
  return `{"time":${time},"topic":${JSON.stringify(topic)},"qos":${qos},"retain":${retain},${content}${stamp}${mark}}\n`;
}

/** A recording as JSON Lines. */
export async function* writeLines(batches: AsyncIterable<Message[]>): AsyncIterable<Uint8Array> {
  for await (const batch of batches) if (batch.length > 0) yield Buffer.from(batch.map(lineOf).join(""));
}

const lineSchema = z.compile(
  z.object({
    time: z.number(),
    topic: z.string(),
    qos: z.literal([0, 1, 2]).default(0),
    retain: z.boolean().default(false),
    payload: z.string().nullish(),
    payloadBase64: z.string().nullish(),
    session: idSchema.nullish(),
    t: sessionTimeSchema.nullish(),
    inForce: z.boolean().nullish(),
  }),
);

/** The line is given as Latin-1. */
export function messageOfLine(line: string): Message {
  const { time, topic, qos, retain, payload, payloadBase64, session, t, inForce } = jsonField(
    lineSchema,
    utf8Field(line),
  );
  if ((payload ?? payloadBase64 ?? null) === null) throw new RecordError("it has neither payload nor payloadBase64");
  const bytes = payloadBase64 ? base64Field(payloadBase64) : Buffer.from(payload ?? "");
  return {
    time,
    topic,
    qos,
    retain,
    payload: bytes,
    session: session ?? undefined,
    t: t ?? undefined,
    inForce: inForce || undefined,
  };
}

export const readLines: FormatReader = (chunks, reading) =>
  byLine(chunks, reading, (line, isLast) => {
    if (!isBlank(line)) reading.record(() => messageOfLine(line), isLast);
  });
