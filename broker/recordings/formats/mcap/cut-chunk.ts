import { Opcode } from "@mcap/core";

/** In a chunk's record, the offsets of its uncompressed size and of the length of its compression's name. */
const SIZE_AT = 25;
const COMPRESSION_AT = 37;

// Zstandard's framing, from RFC 8878, section 3.1.1.
const MAGIC_BYTES = 4;
/** A frame's head after the magic number: no content size, checksum or dictionary, and a window of 128 MB. */
const OPEN_FRAME = Buffer.from([0, 17 << 3]);
const BLOCK_HEAD_BYTES = 3;
const [RAW_BLOCK, RUN_BLOCK] = [0, 1];

function lastRawBlock(content: Buffer): Buffer {
  const head = Buffer.alloc(BLOCK_HEAD_BYTES);
  head.writeUIntLE((content.length << 3) | 1, 0, BLOCK_HEAD_BYTES);
  return Buffer.concat([head, content]);
}

/**
 * Makes a whole zstd frame of a cut one. A compressed block is decoded from its end, so nothing of a cut one is in
 * the file. A raw block counts up to the cut.
 */
function closedFrame(frame: Buffer): Buffer {
  const descriptor = frame[MAGIC_BYTES] ?? 0;
  const singleSegment = (descriptor >> 5) & 1;
  const sizeBytes = descriptor >> 6 ? 1 << (descriptor >> 6) : singleSegment;
  const start = MAGIC_BYTES + 1 + (1 - singleSegment) + ((1 << (descriptor & 3)) >> 1) + sizeBytes;
  const upTo = (end: number, ...closing: Buffer[]): Buffer =>
    Buffer.concat([frame.subarray(0, MAGIC_BYTES), OPEN_FRAME, frame.subarray(start, end), ...closing]);
  let at = start;
  while (at + BLOCK_HEAD_BYTES <= frame.length) {
    const head = frame.readUIntLE(at, BLOCK_HEAD_BYTES);
    const type = (head >> 1) & 3;
    const end = at + BLOCK_HEAD_BYTES + (type === RUN_BLOCK ? 1 : head >> 3);
    if (end > frame.length) {
      if (type === RAW_BLOCK) return upTo(at, lastRawBlock(frame.subarray(at + BLOCK_HEAD_BYTES)));
      break;
    }
    if (head & 1) return upTo(end);
    at = end;
  }
  return upTo(at, lastRawBlock(Buffer.alloc(0)));
}

/** As much of a chunk's records as a file still holds, if `rest`, its unfinished last record, is a chunk. */
export function recordsOfCutChunk(
  rest: Buffer,
  decompress: (frame: Uint8Array, maxBytes: bigint) => Uint8Array,
): Uint8Array | undefined {
  const nameAt = COMPRESSION_AT + 4;
  if (rest[0] !== Opcode.CHUNK || rest.length < nameAt) return undefined;
  const nameEnd = nameAt + rest.readUInt32LE(COMPRESSION_AT);
  const compression = rest.toString("latin1", nameAt, nameEnd);
  // The records' length comes before them.
  const records = rest.subarray(nameEnd + 8);
  if (compression === "") return records;
  if (compression !== "zstd" || records.length <= MAGIC_BYTES) return undefined;
  try {
    return decompress(closedFrame(records), rest.readBigUInt64LE(SIZE_AT));
  } catch {
    // Damaged as well as cut. The messages before the chunk still count.
    return undefined;
  }
}
