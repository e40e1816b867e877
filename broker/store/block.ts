import type { Message, Qos, StoredMessage } from "../../shared/protocol/message.ts";
import { propertiesFromJson, propertiesToJson } from "../../shared/protocol/properties.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { Placed } from "../../shared/timeline/entry.ts";
import { type Facts, factsOf } from "./facts.ts";

// A block is the form in which messages cross the console's threads and lie on disk. Little-endian, it is its records, a
// JSON array of their addresses, and that array's length as a u32. A record is its header, its payload, its
// properties if it has any (a u32 length and that much JSON), and its facts.
const SIZE = 0;
/** Its top bit says that properties follow the payload. */
const PAYLOAD_SIZE = 4;
const HAS_PROPERTIES = 2 ** 31;
/** The index of the record's address in the upper three bytes, and its flags in the lowest. */
const ADDRESS_AND_FLAGS = 8;
const ID = 12;
const TIME = 20;
const SHORT_HEADER_BYTES = 28;
// Only a message with a session has these four. An absent number is NaN.
const T = 28;
const SEQ = 36;
const FROM_T = 44;
const TO_T = 52;
const LONG_HEADER_BYTES = 60;

const QOS = 3;
const RETAIN = 4;
const IN_SESSION = 8;
const READABLE = 16;
const STANDS_ALONE = 32;
const REPEAT = 64;
const IN_FORCE = 128;

const MOST_KEPT_BYTES = 4 * 1024 * 1024;

/** What the messages of one stream have in common. */
export interface Address {
  topic: string;
  session?: string;
  imported?: true;
  marks?: Marks;
}

/** Optional fields that few messages have. They are stored in the address, to keep records small. */
type Marks = Pick<Message, "clipEnd" | "replayed" | "channel">;

const marksOf = ({ clipEnd, replayed, channel }: Message): Marks | undefined =>
  (clipEnd ?? replayed ?? channel) === undefined ? undefined : { clipEnd, replayed, channel };

export const sameMarks = (a?: Marks, b?: Marks): boolean =>
  a === b || (a?.clipEnd === b?.clipEnd && a?.replayed === b?.replayed && a?.channel === b?.channel);

interface Block {
  bytes: Buffer;
  view: DataView;
  addresses: Address[];
  /** Set once one of its records has been changed in memory. */
  isAmended?: true;
}

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** One message, read in place. */
export class BlockRecord {
  readonly block: Block;
  readonly at: number;

  constructor(block: Block, at: number) {
    this.block = block;
    this.at = at;
  }

  get addressIndex(): number {
    return this.block.view.getUint32(this.at + ADDRESS_AND_FLAGS, true) >>> 8;
  }
  get address(): Address {
    return this.block.addresses[this.addressIndex] as Address;
  }
  get id(): number {
    return this.block.view.getFloat64(this.at + ID, true);
  }
  get time(): number {
    return this.block.view.getFloat64(this.at + TIME, true);
  }
  get payloadBytes(): number {
    return this.block.view.getInt32(this.at + PAYLOAD_SIZE, true) & ~HAS_PROPERTIES;
  }
  /** The size of the header, the payload and the properties. */
  get bytes(): number {
    const end = this.payloadEnd;
    return end - this.at + (this.hasProperties ? 4 + this.block.view.getUint32(end, true) : 0);
  }
  get payload(): Buffer {
    const end = this.payloadEnd;
    return this.block.bytes.subarray(end - this.payloadBytes, end);
  }

  // This getter and the following ones apply only to a message with a session.
  get t(): number {
    return this.block.view.getFloat64(this.at + T, true);
  }
  get seq(): number {
    return this.block.view.getFloat64(this.at + SEQ, true);
  }
  /** The session times of its first and last value. The last is no later than the end of its clip. */
  get fromT(): number {
    return this.block.view.getFloat64(this.at + FROM_T, true);
  }
  get toT(): number {
    return this.block.view.getFloat64(this.at + TO_T, true);
  }
  /** Undefined if it is unreadable. */
  get kind(): UpKind | undefined {
    const { topic } = this.address;
    return this.has(READABLE) ? (topic.slice(topic.lastIndexOf("/") + 1) as UpKind) : undefined;
  }
  get standsAlone(): boolean {
    return this.has(STANDS_ALONE);
  }
  /** Whether it counts in statistics: it is readable, and the first with its `seq`. */
  get counts(): boolean {
    return this.has(READABLE) && !this.has(REPEAT);
  }
  get inForce(): boolean {
    return this.has(IN_FORCE);
  }
  /** The record's size, including its facts. */
  get wholeBytes(): number {
    return this.block.view.getUint32(this.at + SIZE, true);
  }
  /** The record's facts. They are certain to be there only in the journal, since compaction drops them. */
  get facts(): Facts {
    const start = this.at + this.bytes;
    const end = this.at + this.wholeBytes;
    return end > start ? JSON.parse(this.block.bytes.toString("utf8", start, end)) : {};
  }

  markRepeat(repeat: boolean): void {
    if (repeat === this.has(REPEAT)) return;
    this.block.isAmended = true;
    this.block.view.setUint8(this.at + ADDRESS_AND_FLAGS, (this.flags & ~REPEAT) | (repeat ? REPEAT : 0));
  }

  /** Changes the session time of a message that holds a single moment. */
  moveTo(t: number): void {
    this.block.isAmended = true;
    for (const field of [T, FROM_T, TO_T]) this.block.view.setFloat64(this.at + field, t, true);
  }

  toMessage(): StoredMessage {
    const { id, time, payload, flags } = this;
    const { topic, session, marks } = this.address;
    const message: StoredMessage = { id, time, topic, qos: (flags & QOS) as Qos, retain: this.has(RETAIN), payload };
    if (this.inForce) message.inForce = true;
    if (marks) Object.assign(message, marks);
    if (this.hasProperties) {
      const json = this.block.bytes.toString("utf8", this.payloadEnd + 4, this.at + this.bytes);
      message.properties = propertiesFromJson(JSON.parse(json));
    }
    if (session === undefined) return message;
    message.session = session;
    message.t = this.t;
    return message;
  }

  // Not #private: V8 would give each of these many small objects a field for the brand.
  get flags(): number {
    return this.block.view.getUint8(this.at + ADDRESS_AND_FLAGS);
  }
  private get payloadEnd(): number {
    return this.at + (this.has(IN_SESSION) ? LONG_HEADER_BYTES : SHORT_HEADER_BYTES) + this.payloadBytes;
  }
  private get hasProperties(): boolean {
    return this.block.view.getInt32(this.at + PAYLOAD_SIZE, true) < 0;
  }
  private has(flag: number): boolean {
    return (this.flags & flag) !== 0;
  }
}

export function readBlock(data: Uint8Array): BlockRecord[] {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  const view = viewOf(bytes);
  const end = bytes.length - 4 - view.getUint32(bytes.length - 4, true);
  const block = { bytes, view, addresses: JSON.parse(bytes.toString("utf8", end, bytes.length - 4)) };
  const records: BlockRecord[] = [];
  for (let at = 0; at < end; at += view.getUint32(at + SIZE, true)) {
    const record = new BlockRecord(block, at);
    const size = view.getUint32(at + SIZE, true);
    if (size < record.bytes || at + size > end || typeof record.address?.topic !== "string")
      throw new RangeError("The block is damaged.");
    records.push(record);
  }
  return records;
}

/** Builds one block after another in the same memory. */
export class BlockWriter {
  /** The size of the records so far. */
  bytes = 0;
  #scratch: Buffer;
  #view: DataView;
  #addresses: Address[] = [];
  #indexByTopic = new Map<string, number>();

  constructor(expectedBytes = 0) {
    this.#scratch = Buffer.allocUnsafeSlow(expectedBytes);
    this.#view = viewOf(this.#scratch);
  }

  add(message: Message, id: number, placed?: Placed, imported?: true, startedAt?: number): void {
    const { payload, session } = message;
    const facts = placed && (startedAt === undefined ? factsOf(placed) : { ...factsOf(placed), startedAt });
    const factsText = facts ? JSON.stringify(facts) : "";
    const headerBytes = session === undefined ? SHORT_HEADER_BYTES : LONG_HEADER_BYTES;
    const propertiesText = message.properties && JSON.stringify(propertiesToJson(message.properties));
    const payloadEnd = headerBytes + payload.length;
    const factsAt = payloadEnd + (propertiesText ? 4 + Buffer.byteLength(propertiesText) : 0);
    const size = factsAt + (facts ? Buffer.byteLength(factsText) : 0);
    const at = this.#reserve(size);
    const view = this.#view;
    let flags = message.qos | (message.retain ? RETAIN : 0) | (message.inForce ? IN_FORCE : 0);
    if (session !== undefined) {
      flags |= IN_SESSION | (placed ? READABLE : 0) | (placed?.standsAlone ? STANDS_ALONE : 0);
      const t = message.t ?? 0;
      view.setFloat64(at + T, t, true);
      view.setFloat64(at + SEQ, placed?.seq ?? Number.NaN, true);
      const fromT = placed?.t ?? t;
      view.setFloat64(at + FROM_T, fromT, true);
      view.setFloat64(at + TO_T, Math.max(fromT, Math.min(placed?.endT ?? t, message.clipEnd ?? Infinity)), true);
    }
    this.#label(at, size, this.#indexOf(message.topic, session, imported, marksOf(message)), flags);
    view.setUint32(at + PAYLOAD_SIZE, payload.length + (propertiesText ? HAS_PROPERTIES : 0), true);
    view.setFloat64(at + ID, id, true);
    view.setFloat64(at + TIME, message.time, true);
    this.#scratch.set(payload, at + headerBytes);
    if (propertiesText) view.setUint32(at + payloadEnd, this.#scratch.write(propertiesText, at + payloadEnd + 4), true);
    if (facts) this.#scratch.write(factsText, at + factsAt);
  }

  /** Copies a record without its facts. */
  copy(record: BlockRecord, address = record.address): void {
    this.#copy(record, record.bytes, address);
  }

  copyWithFacts(record: BlockRecord): void {
    this.#copy(record, record.wholeBytes, record.address);
  }

  /** The block has memory of its own, so it can be transferred. */
  finish(): Uint8Array<ArrayBuffer> {
    const built = this.finishInPlace();
    const block = Buffer.allocUnsafeSlow(built.length);
    block.set(built);
    return block;
  }

  /** The block is valid only until the next is begun. */
  finishInPlace(): Uint8Array {
    const addresses = JSON.stringify(this.#addresses);
    const size = Buffer.byteLength(addresses);
    const at = this.#reserve(size + 4);
    this.#scratch.write(addresses, at);
    this.#view.setUint32(at + size, size, true);
    const block = this.#scratch.subarray(0, this.bytes);
    this.bytes = 0;
    this.#addresses = [];
    // A cleared map's old table points to its new one, so one that has grown old would keep all later ones from V8's
    // quick collections.
    this.#indexByTopic = new Map();
    if (this.#scratch.length > MOST_KEPT_BYTES) this.#resize(0);
    return block;
  }

  #copy(record: BlockRecord, size: number, { topic, session, imported, marks }: Address): void {
    const { view } = record.block;
    const at = this.#reserve(size);
    this.#scratch.set(new Uint8Array(view.buffer, view.byteOffset + record.at, size), at);
    this.#label(at, size, this.#indexOf(topic, session, imported, marks), record.flags);
  }

  #label(at: number, size: number, addressIndex: number, flags: number): void {
    this.#view.setUint32(at + SIZE, size, true);
    this.#view.setUint32(at + ADDRESS_AND_FLAGS, (addressIndex << 8) | flags, true);
  }

  #indexOf(topic: string, session?: string, imported?: true, marks?: Marks): number {
    const index = this.#indexByTopic.get(topic);
    if (index !== undefined) {
      const known = this.#addresses[index] as Address;
      if (known.session === session && known.imported === imported && sameMarks(known.marks, marks)) return index;
    }
    this.#indexByTopic.set(topic, this.#addresses.length);
    return this.#addresses.push({ topic, session, imported, marks }) - 1;
  }

  #reserve(size: number): number {
    const at = this.bytes;
    if (at + size > this.#scratch.length) this.#resize(2 * (at + size));
    this.bytes += size;
    return at;
  }

  #resize(size: number): void {
    const scratch = Buffer.allocUnsafeSlow(size);
    this.#scratch.copy(scratch, 0, 0, this.bytes);
    this.#scratch = scratch;
    this.#view = viewOf(scratch);
  }
}
