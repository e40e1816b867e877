import { randomInt } from "node:crypto";

/** More than a compressor's window holds, so that repeating them does not flatter the store. */
const POOL_BYTES = 2 * 1024 * 1024;

/** Different JSON objects of exactly this size, each a readable `event`, full of numbers as telemetry is. */
export function eventPayloads(bytes: number): Buffer[] {
  return Array.from({ length: Math.ceil(POOL_BYTES / bytes) }, () => {
    let text = '{"name":"sample","data":{"values":[0';
    while (text.length < bytes - 12) text += `,${randomInt(100_000) / 100}`;
    return Buffer.from(`${text}]}}`.padEnd(bytes));
  });
}
