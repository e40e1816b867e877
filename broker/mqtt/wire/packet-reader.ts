const PUBLISH = 3;
const MAX_HEADER_BYTES = 5;
/** Chunks are joined at this count, or a packet that comes a byte at a time would cost a hundred times its size. */
const MAX_LOOSE_CHUNKS = 1024;

/** Shared, since a list for each of thousands of waiting connections would be costly to collect. */
const NO_CHUNKS: Buffer[] = [];

const isPublish = (firstByte = 0): boolean => firstByte >> 4 === PUBLISH;

/** A packet that is refused for what its header says. */
export class OversizeError extends Error {
  /** Infinity if its length is malformed. */
  readonly packetBytes: number;

  constructor(packetBytes: number) {
    super();
    this.packetBytes = packetBytes;
  }
}

/**
 * The size of the packet at an offset, header included, or 0 if the header is not all there.
 * A length of more than four bytes is malformed (MQTT 3.1.1, 2.2.3), and counts as endless.
 */
export function packetBytes(bytes: Uint8Array, offset: number): number {
  let length = 0;
  for (let i = 1; i < MAX_HEADER_BYTES; i++) {
    const byte = bytes[offset + i];
    if (byte === undefined) return 0;
    length |= (byte & 0x7f) << (7 * (i - 1));
    if (byte < 0x80) return 1 + i + length;
  }
  return Infinity;
}

/** Cuts a stream at the ends of packets. One that is too large is refused from its header, before it is gathered. */
export class PacketReader {
  #chunks = NO_CHUNKS;
  #bytes = 0;
  #looseChunks = 0;
  /** Nothing can be taken until this much is here, so a large packet is joined only once. */
  #neededBytes = 1;

  get bytes(): number {
    return this.#bytes;
  }

  get startsWithPublish(): boolean {
    return isPublish(this.#chunks[0]?.[0]);
  }

  add(chunk: Buffer): void {
    if (this.#chunks === NO_CHUNKS) this.#chunks = [chunk];
    else this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    if (++this.#looseChunks < MAX_LOOSE_CHUNKS) return;
    this.#chunks.push(Buffer.concat(this.#chunks.splice(-MAX_LOOSE_CHUNKS)));
    this.#looseChunks = 0;
  }

  /** Takes all that is here, whole packets or not. */
  takeAll(): Buffer {
    const bytes = Buffer.concat(this.#chunks.splice(0));
    this.#bytes = this.#looseChunks = 0;
    this.#neededBytes = 1;
    return bytes;
  }

  /**
   * Takes whole packets from the front: at most `maxCount`, and no PUBLISH unless `publishes`.
   * Throws `OversizeError` once the first one waiting is larger than `maxBytes`.
   */
  take(maxBytes: number, maxCount: number, publishes: boolean): Buffer | undefined {
    const [first] = this.#chunks;
    if (!first || this.#bytes < this.#neededBytes) return undefined;
    const bytes = this.#chunks.length === 1 ? first : Buffer.concat(this.#chunks, this.#bytes);
    let end = 0;
    this.#neededBytes = 1;
    for (let count = 0; count < maxCount && end < bytes.length; count++) {
      const size = packetBytes(bytes, end);
      if (size > maxBytes && end === 0) throw new OversizeError(size);
      if (size === 0 || size > maxBytes || (!publishes && isPublish(bytes[end]))) break;
      if (end + size > bytes.length) {
        this.#neededBytes = size;
        break;
      }
      end += size;
    }
    this.#bytes -= end;
    this.#looseChunks = 0;
    this.#chunks = this.#bytes > 0 ? [bytes.subarray(end)] : NO_CHUNKS;
    if (end === 0) return undefined;
    return end === bytes.length ? bytes : bytes.subarray(0, end);
  }
}
