import { type BlockRecord, BlockWriter } from "../../block.ts";

// A block is kept small, because the main thread and its reader handle it without a pause.
const BLOCK_BYTES = 512 * 1024;
const BLOCK_RECORDS = 1000;
/** Room for a few addresses. The writer grows if there are more. */
const ADDRESS_BYTES = 4096;
/** A read yields at least this often, even with nothing to give, so that its reader can cancel it. */
const ANSWER_MS = 250;

/** The last block is the return value, which saves a short read one trip between the threads. */
export type Blocks = AsyncGenerator<Uint8Array, Uint8Array | undefined>;

export async function* inBlocks(runs: AsyncIterable<BlockRecord[]>, limit = Infinity): Blocks {
  let records: BlockRecord[] = [];
  let bytes = 0;
  let left = limit;
  let lastAnswer = performance.now();
  function take(): Uint8Array {
    const writer = new BlockWriter(bytes + ADDRESS_BYTES);
    for (const record of records) writer.copy(record);
    [records, bytes, lastAnswer] = [[], 0, performance.now()];
    return writer.finishInPlace();
  }
  for await (const run of runs) {
    for (const record of run.slice(0, left)) {
      bytes += record.bytes;
      if (records.push(record) >= BLOCK_RECORDS || bytes >= BLOCK_BYTES) yield take();
    }
    left -= run.length;
    if (left <= 0) break;
    if (performance.now() - lastAnswer > ANSWER_MS) yield take();
  }
  return records.length > 0 ? take() : undefined;
}
