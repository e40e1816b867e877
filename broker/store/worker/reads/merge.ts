import { type BlockRecord, BlockWriter, readBlock } from "../../block.ts";
import { Pace } from "../pace.ts";
import type { Extent } from "../recording/generation.ts";

/**
 * The limit on open chunks, which an import out of time order can reach. Past it, chunks are held in part and read
 * again.
 */
const OPEN_BYTES = 64 * 1024 * 1024;
const RUN_RECORDS = 500;

/** Records are sorted by their time and then their id, each multiplied by its sign. */
export interface Order {
  timeSign: -1 | 0 | 1;
  idSign: -1 | 1;
  /** The latest time at which a live record with this id is sorted. See setbacks.ts. */
  latestTime?(id: number): number;
}

export const timeIn = ({ latestTime }: Order, { time, id, address }: BlockRecord): number =>
  latestTime && !address.imported ? Math.min(time, latestTime(id)) : time;

/** Something that holds records within an extent. It is opened only when one of them could come next. */
export interface Source {
  extent: Extent;
  open(): { sources?: Source[]; records?: BlockRecord[] };
  /** Whether opening it takes memory. */
  inflates?: boolean;
}

interface Head {
  time: number;
  id: number;
  source: Source;
  /** Once it is open: its records still to come, the next one last. */
  records?: BlockRecord[];
  bytes: number;
  /** Set if only a part is held, so that it must be opened again after `records`, or if this is that second opening. */
  isPartial?: boolean;
}

const precedes = (a: Head, b: Head): boolean => a.time < b.time || (a.time === b.time && a.id < b.id);

/** A binary heap whose first head can be moved back after a change. */
class Heads {
  readonly all: Head[] = [];

  push(head: Head): void {
    let at = this.all.length;
    for (let parent = this.all[(at - 1) >> 1]; parent && precedes(head, parent); parent = this.all[(at - 1) >> 1]) {
      this.all[at] = parent;
      at = (at - 1) >> 1;
    }
    this.all[at] = head;
  }

  dropFirst(): void {
    const last = this.all.pop();
    if (last && this.all.length > 0) this.sink(last);
  }

  /** Puts a head in the place of the first. */
  sink(head: Head): void {
    const { all } = this;
    let at = 0;
    for (let child = 1; child < all.length; child = 2 * at + 1) {
      if (child + 1 < all.length && precedes(all[child + 1] as Head, all[child] as Head)) child++;
      if (!precedes(all[child] as Head, head)) break;
      all[at] = all[child] as Head;
      at = child;
    }
    all[at] = head;
  }
}

/**
 * Merges the records of all sources in order, in runs. A run ends before a source is opened, so the reader can skip it.
 */
export async function* merge(sources: Source[], order: Order, mostBytes = OPEN_BYTES) {
  const { timeSign, idSign } = order;
  const timeOf = order.latestTime
    ? (record: BlockRecord) => timeIn(order, record)
    : (record: BlockRecord) => record.time;
  const heads = new Heads();
  const pace = new Pace();
  const writer = new BlockWriter();
  let openBytes = 0;

  function add(source: Source): void {
    const { fromTime, toTime, firstId, lastId } = source.extent;
    const time = timeSign * (timeSign < 0 ? toTime : fromTime);
    heads.push({ time, id: idSign * (idSign < 0 ? lastId : firstId), source, bytes: 0 });
  }

  /** Moves the first head on to its next record. */
  function advance(head: Head, records: BlockRecord[]): void {
    const next = records.at(-1);
    if (next) {
      head.time = timeSign * timeOf(next);
      head.id = idSign * next.id;
      heads.sink(head);
      return;
    }
    openBytes -= head.bytes;
    head.records = undefined;
    if (!head.isPartial) heads.dropFirst();
  }

  function open(head: Head): void {
    const opened = head.source.open();
    let records = opened.records ?? [];
    if (head.isPartial)
      records = records.filter((one) => (timeSign * timeOf(one) - head.time || idSign * one.id - head.id) > 0);
    records.sort((a, b) => timeSign * (timeOf(b) - timeOf(a)) || idSign * (b.id - a.id));
    head.bytes = head.source.inflates ? (records[0]?.block.bytes.length ?? 0) : 0;
    head.isPartial = false;
    if (head.bytes > 0 && openBytes > mostBytes) {
      for (let record = records.pop(); record; record = records.pop()) {
        writer.copy(record);
        if (writer.bytes > mostBytes / heads.all.length) break;
      }
      head.isPartial = records.length > 0;
      head.bytes = writer.bytes;
      records = readBlock(writer.finish()).reverse();
    }
    openBytes += head.bytes;
    head.records = records;
    advance(head, records);
    for (const source of opened.sources ?? []) add(source);
  }

  for (const source of sources) add(source);
  let run: BlockRecord[] = [];
  for (let head = heads.all[0]; head; head = heads.all[0]) {
    if (run.length >= RUN_RECORDS || !head.records) {
      yield run;
      run = [];
      await pace.rest();
    }
    if (head.records) {
      run.push(head.records.pop() as BlockRecord);
      advance(head, head.records);
    } else {
      open(head);
    }
  }
  if (run.length > 0) yield run;
}
