import { Duplex } from "node:stream";

/** Parts of a WebSocket frame's first two bytes (RFC 6455, 5.2). */
const WHOLE_BINARY = 0x82;
const RESERVED_BITS = 0x70;
const OPCODE_BITS = 0x0f;
const LAST_DATA_OPCODE = 2;
const MASKED = 0x80;
const LENGTH_IN_2 = 126;
const LENGTH_IN_8 = 127;
const MASK_BYTES = 4;

interface Frame {
  /** How much of the frame's payload has been passed on, and how much is to come. */
  doneBytes: number;
  leftBytes: number;
  /** Only a frame that is being cut has one. */
  mask?: Buffer;
}

/** The header at an offset, if it is all there. */
function readHeader(bytes: Buffer, offset: number): { end: number; length: number; isData: boolean } | undefined {
  const [first, second] = [bytes[offset], bytes[offset + 1]];
  if (first === undefined || second === undefined) return undefined;
  let length = second & ~MASKED;
  const lengthBytes = length === LENGTH_IN_8 ? 8 : length === LENGTH_IN_2 ? 2 : 0;
  const end = offset + 2 + lengthBytes + (second & MASKED ? MASK_BYTES : 0);
  if (end > bytes.length) return undefined;
  if (lengthBytes === 2) length = bytes.readUInt16BE(offset + 2);
  if (lengthBytes === 8) length = Number(bytes.readBigUInt64BE(offset + 2));
  const isData = (first & (RESERVED_BITS | OPCODE_BITS)) <= LAST_DATA_OPCODE && second >= MASKED;
  return { end, length, isData };
}

/** The header that makes a piece into a whole message. The piece began `doneBytes` into a frame with this mask. */
function pieceHeader(length: number, mask: Buffer, doneBytes: number): Buffer {
  const header = Buffer.from([WHOLE_BINARY, MASKED | LENGTH_IN_8, ...Array(8 + MASK_BYTES).fill(0)]);
  header.writeBigUInt64BE(BigInt(length), 2);
  for (let i = 0; i < MASK_BYTES; i++) header[10 + i] = mask[(doneBytes + i) % MASK_BYTES] ?? 0;
  return header;
}

/**
 * Rewrites a client's WebSocket frames so that each network read ends a message. `ws` gathers a whole message before it
 * shows a byte, which would hide an oversized packet's header and a slow packet's progress. Frame boundaries mean
 * nothing in MQTT [MQTT-6.0.0-2]. Control frames and faulty ones pass unchanged, for `ws` to judge.
 */
export class FrameCutter {
  #frame: Frame = { doneBytes: 0, leftBytes: 0 };
  #partialHeader?: Buffer;

  /** The chunk may be changed in place, so the caller must not use it again. */
  cut(chunk: Buffer): Buffer[] {
    const bytes = this.#partialHeader ? Buffer.concat([this.#partialHeader, chunk]) : chunk;
    this.#partialHeader = undefined;
    const pieces: Buffer[] = [];
    let [start, offset] = [0, 0];
    while (offset < bytes.length) {
      const frame = this.#frame;
      if (frame.leftBytes > 0) {
        const length = Math.min(frame.leftBytes, bytes.length - offset);
        if (frame.mask) pieces.push(pieceHeader(length, frame.mask, frame.doneBytes));
        frame.doneBytes += length;
        frame.leftBytes -= length;
        offset += length;
        continue;
      }
      const header = readHeader(bytes, offset);
      if (!header) {
        this.#partialHeader = Buffer.from(bytes.subarray(offset));
        break;
      }
      const { end, length, isData } = header;
      this.#frame = { doneBytes: 0, leftBytes: length };
      if (isData) bytes[offset] = WHOLE_BINARY;
      if (isData && end + length > bytes.length) {
        pieces.push(bytes.subarray(start, offset));
        this.#frame.mask = Buffer.from(bytes.subarray(end - MASK_BYTES, end));
        start = end;
      }
      offset = end;
    }
    return [...pieces, bytes.subarray(start, offset)].filter(({ length }) => length > 0);
  }
}

/** The socket of an upgraded request, with its frames cut. `head` is what was read behind the request. */
export function withCutFrames(socket: Duplex, head: Buffer): Duplex {
  const cutter = new FrameCutter();
  const stream = new Duplex({
    read: () => socket.resume(),
    writev(chunks, done) {
      socket.cork();
      for (const [i, { chunk }] of chunks.entries()) socket.write(chunk, i === chunks.length - 1 ? done : undefined);
      socket.uncork();
    },
    final: (done) => socket.end(done),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  const receive = (chunk: Buffer): void => {
    for (const piece of cutter.cut(chunk)) if (!stream.push(piece)) socket.pause();
  };
  receive(head);
  // A reset is an ordinary way to disconnect, and `close` follows it.
  socket.on("error", () => {});
  socket.on("data", receive).on("end", () => stream.push(null));
  socket.on("close", () => stream.destroy());
  return stream;
}
