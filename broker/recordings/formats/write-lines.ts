import type { Message } from "../../../shared/protocol/message.ts";
import { asBuffer, exactText } from "../bytes.ts";

function lineOf({ time, topic, qos, retain, payload, session, t }: Message): string {
  const text = exactText(payload);
  const content =
    text === undefined
      ? `"payloadBase64":"${asBuffer(payload).toString("base64")}"`
      : `"payload":${JSON.stringify(text)}`;
  const stamp = session === undefined ? "" : `,"session":"${session}","t":${t}`;
  return `{"time":${time},"topic":${JSON.stringify(topic)},"qos":${qos},"retain":${retain},${content}${stamp}}\n`;
}

/** A recording as JSON Lines. */
export async function* writeLines(batches: AsyncIterable<Message[]>): AsyncIterable<Uint8Array> {
  for await (const batch of batches) if (batch.length > 0) yield Buffer.from(batch.map(lineOf).join(""));
}
