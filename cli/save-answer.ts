import { createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { Streamed } from "./console-client.ts";

/** Streams an answer to a file, which appears only once it is whole. Resolves to its size in bytes. */
export async function saveAnswer({ body }: Streamed, file: string): Promise<number> {
  const partial = `${file}.${process.pid}.partial`;
  const output = createWriteStream(partial, { flush: true });
  try {
    await pipeline(body ?? [], output);
    await rename(partial, file);
    return output.bytesWritten;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    const remedy = "Check that its folder exists and has room, and that the console is still running.";
    throw new Error(`${file} was not written (${(error as Error).message}). ${remedy}`);
  }
}
