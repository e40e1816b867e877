import type { z } from "zod";
import { describeIssue } from "../../../shared/protocol/fields.ts";
import type { Qos } from "../../../shared/protocol/message.ts";
import { exactText } from "../bytes.ts";
import { RecordError } from "./reading.ts";

// Text formats are split as Latin-1, a character a byte, because mosquitto_sub writes binary payloads into its JSON.

export const rawBytes = (raw: string): Buffer => Buffer.from(raw, "latin1");

export function utf8Field(raw: string): string {
  const text = /[\x80-\xff]/.test(raw) ? exactText(rawBytes(raw)) : raw;
  if (text === undefined) throw new RecordError("it is not UTF-8 text; save the file as UTF-8");
  return text;
}

export function jsonField<T>(schema: z.ZodType<T>, text: string): T {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw new RecordError("it is not whole, valid JSON");
  }
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw new RecordError(`of ${describeIssue(parsed.error)}`);
  return parsed.data;
}

export const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);

/** `Buffer.from` alone would pass over whatever does not belong, here and in hex. */
export function base64Field(text: string): Buffer {
  if (!isBase64(text)) throw new RecordError("its payload is not base64");
  return Buffer.from(text, "base64");
}

export function hexField(text: string): Buffer {
  if (text.length % 2 === 1 || /[^0-9a-f]/i.test(text)) throw new RecordError("its payload is not whole bytes of hex");
  return Buffer.from(text, "hex");
}

export function qosField(text: string): Qos {
  const qos = text.trim() === "" ? -1 : Number(text);
  if (qos !== 0 && qos !== 1 && qos !== 2) throw new RecordError("its QoS is not 0, 1 or 2");
  return qos;
}

export function retainField(text: string): boolean {
  const word = text.trim().toLowerCase();
  if (word === "1" || word === "true") return true;
  if (word === "0" || word === "false") return false;
  throw new RecordError("its retain flag is not true, false, 1 or 0");
}
