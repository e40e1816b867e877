import { type BlockRecord, BlockWriter, readBlock } from "../../block.ts";
import { type Order, timeIn } from "./merge.ts";

/** The limit on removed records that are kept in memory, for all reads together. */
const MAX_KEPT_BYTES = 64 * 1024 * 1024;
/** What a record costs in memory beside its bytes, roughly. */
const RECORD_OVERHEAD_BYTES = 64;

/** Whether a read wants a record of a segment. */
export type Wants = (record: BlockRecord, segment: number) => boolean;

interface OpenRead {
  wants: Wants;
  compare(a: BlockRecord, b: BlockRecord): number;
  /** The last record that it has given. */
  last?: BlockRecord;
  /** Records that were removed from the store before the read reached them. Once sorted, the next one is last. */
  kept: BlockRecord[];
  keptBytes: number;
  isSorted: boolean;
  /** Removed records that could not be kept for it. */
  lost?: { messages: number; fromTime: number; toTime: number };
}

const costOf = (record: BlockRecord): number => record.bytes + RECORD_OVERHEAD_BYTES;

function lose(read: OpenRead): void {
  read.lost ??= { messages: 0, fromTime: Infinity, toTime: -Infinity };
  const { lost } = read;
  for (const { time } of read.kept) {
    lost.messages++;
    lost.fromTime = Math.min(lost.fromTime, time);
    lost.toTime = Math.max(lost.toTime, time);
  }
  Object.assign(read, { kept: [], keptBytes: 0 });
}

/** Merges into a run the kept records that belong before or in it. With no run, returns all that are left. */
function withKept(read: OpenRead, run?: BlockRecord[]): BlockRecord[] {
  if (read.lost) {
    const { messages, fromTime, toTime } = read.lost;
    const [from, to] = [fromTime, toTime].map((time) => new Date(time).toISOString());
    throw new Error(
      `Retention or a deletion removed ${messages} messages, from ${from} to ${to}, before they could be read. ` +
        "Choose a later start, or pin the session, or raise --max-store-bytes.",
    );
  }
  const { kept, compare } = read;
  const all: BlockRecord[] = [];
  const give = (record: BlockRecord): void => {
    // Skip a duplicate: a chunk that was open when it was removed still gives its own records.
    if (record.id !== read.last?.id) all.push(record);
    read.last = record;
  };
  const giveKept = (upTo?: BlockRecord): void => {
    for (let next = kept.at(-1); next && (!upTo || compare(next, upTo) <= 0); next = kept.at(-1)) {
      read.keptBytes -= costOf(next);
      give(next);
      kept.pop();
    }
  };
  if (!read.isSorted) kept.sort((a, b) => compare(b, a));
  read.isSorted = true;
  for (const record of run ?? []) {
    giveKept(record);
    give(record);
  }
  if (!run) giveKept();
  return all;
}

/** Keeps a long read whole while retention and deletions go on. One that falls too far behind fails, and says so. */
export class OpenReads {
  readonly #reads = new Set<OpenRead>();
  readonly #maxKeptBytes: number;

  constructor(maxKeptBytes = MAX_KEPT_BYTES) {
    this.#maxKeptBytes = maxKeptBytes;
  }

  async *whole(runs: AsyncIterable<BlockRecord[]>, wants: Wants, order: Order): AsyncGenerator<BlockRecord[]> {
    const compare: OpenRead["compare"] = (a, b) =>
      order.timeSign * (timeIn(order, a) - timeIn(order, b)) || order.idSign * (a.id - b.id);
    const read: OpenRead = { wants, compare, kept: [], keptBytes: 0, isSorted: true };
    this.#reads.add(read);
    try {
      for await (const run of runs) yield withKept(read, run);
      // Loop, because more may be removed while the reader handles each run.
      while (read.kept.length > 0 || read.lost) yield withKept(read);
    } finally {
      this.#reads.delete(read);
    }
  }

  /** Call it with the records of each chunk that is removed. */
  keep(records: BlockRecord[], segment: number): void {
    const writer = new BlockWriter();
    for (const read of this.#reads) {
      const { last, wants, compare } = read;
      for (const record of records)
        if (wants(record, segment) && (!last || compare(record, last) > 0)) writer.copy(record);
      if (writer.bytes === 0) continue;
      for (const record of readBlock(writer.finish())) {
        read.kept.push(record);
        read.keptBytes += costOf(record);
      }
      read.isSorted = false;
      if (read.lost) lose(read);
    }
    const byBytes = [...this.#reads].sort((a, b) => a.keptBytes - b.keptBytes);
    let bytes = 0;
    for (const read of byBytes) {
      bytes += read.keptBytes;
      if (bytes > this.#maxKeptBytes) lose(read);
    }
  }
}
