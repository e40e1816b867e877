import { isId, parseTopic, sessionPath } from "../../../../shared/protocol/topics.ts";
import { type Address, type BlockRecord, sameMarks } from "../../block.ts";
import type { Bundle } from "./bundles.ts";

/** The arrival times and ids that some messages span. */
export interface Extent {
  fromTime: number;
  toTime: number;
  firstId: number;
  lastId: number;
}

export const emptyExtent = (): Extent => ({ fromTime: Infinity, toTime: -Infinity, firstId: Infinity, lastId: 0 });

export function extend(extent: Extent, { time, id }: BlockRecord): void {
  if (time < extent.fromTime) extent.fromTime = time;
  if (time > extent.toTime) extent.toTime = time;
  if (id < extent.firstId) extent.firstId = id;
  if (id > extent.lastId) extent.lastId = id;
}

/** A generation's messages of one address, in order of id. */
export interface Stream {
  address: Address;
  /** `game/device/session`, if they belong to one. */
  session?: string;
  records: BlockRecord[];
  payloadBytes: number;
  /** For a session's stream: the earliest session time of its messages. */
  fromT: number;
  extent: Extent;
}

/** What a block and a record cost in memory beside their bytes, roughly. */
const BLOCK_OVERHEAD_BYTES = 512;
const RECORD_OVERHEAD_BYTES = 64;

export function sessionOf({ topic, session }: Address): string | undefined {
  if (session === undefined || !isId(session)) return undefined;
  const parts = parseTopic(topic);
  return parts?.way === "up" ? sessionPath({ ...parts, session }) : undefined;
}

/** A stretch of the journal, held in memory and sorted into streams until it is compacted. */
export class Generation {
  readonly number: number;
  readonly streamsByTopic = new Map<string, Stream[]>();
  /** Each session's records, in order of id. */
  readonly sessions = new Map<string, BlockRecord[]>();
  /** By the id of the first message. */
  readonly bundles = new Map<number, Bundle>();
  readonly #streams = new Map<string, Stream>();
  messages = 0;
  begunSessions = 0;
  bytes = 0;
  lastId = 0;
  /** When its first and last blocks were committed, in Unix milliseconds. */
  openedAt = Infinity;
  storedAt = 0;
  /** It was sealed before it was full, so the console has time to compress it thoroughly. */
  isQuiet = false;

  constructor(number: number) {
    this.number = number;
  }

  /** How many of its sessions began in an earlier generation. */
  get continuedSessions(): number {
    return Math.max(0, this.sessions.size - this.begunSessions);
  }

  get streams(): number {
    return this.#streams.size;
  }

  /** Takes the records of one block, and calls `onSession` for each that belongs to a session. */
  add(records: BlockRecord[], storedAt: number, onSession: (session: string, record: BlockRecord) => void): void {
    const block = records[0]?.block;
    if (!block) return;
    const streams = block.addresses.map((address) => this.#streamOf(address));
    // Blocks share their streams' addresses, so a topic's name is in memory once.
    block.addresses = streams.map((stream) => stream.address);
    for (const record of records) {
      const stream = streams[record.addressIndex] as Stream;
      stream.records.push(record);
      stream.payloadBytes += record.payloadBytes;
      extend(stream.extent, record);
      if (stream.session === undefined) continue;
      stream.fromT = Math.min(stream.fromT, record.fromT);
      if (!this.sessions.get(stream.session)?.push(record)) this.sessions.set(stream.session, [record]);
      onSession(stream.session, record);
    }
    this.messages += records.length;
    this.bytes += block.bytes.length + BLOCK_OVERHEAD_BYTES + records.length * RECORD_OVERHEAD_BYTES;
    this.openedAt = Math.min(this.openedAt, storedAt);
    this.storedAt = storedAt;
  }

  /** Removes a session's records, and returns them. */
  remove(session: string): BlockRecord[] {
    const records = this.sessions.get(session) ?? [];
    this.sessions.delete(session);
    this.messages -= records.length;
    for (const address of new Set(records.map((record) => record.address))) {
      this.#streams.delete(JSON.stringify(address));
      const others = this.streamsByTopic.get(address.topic)?.filter((stream) => stream.session !== session) ?? [];
      if (others.length > 0) this.streamsByTopic.set(address.topic, others);
      else this.streamsByTopic.delete(address.topic);
    }
    return records;
  }

  #streamOf(address: Address): Stream {
    const streams = this.streamsByTopic.get(address.topic);
    const last = streams?.at(-1);
    const { session: id, imported, marks } = last?.address ?? {};
    if (last && id === address.session && imported === address.imported && sameMarks(marks, address.marks)) return last;
    // Look the stream up by key, since a topic with a new session in each message would have a very long list.
    const key = JSON.stringify(address);
    const known = this.#streams.get(key);
    if (known) return known;
    const session = sessionOf(address);
    const stream = { address, session, records: [], payloadBytes: 0, fromT: Infinity, extent: emptyExtent() };
    if (!streams?.push(stream)) this.streamsByTopic.set(address.topic, [stream]);
    this.#streams.set(key, stream);
    return stream;
  }
}
