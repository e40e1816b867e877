import { brotliCompressSync, brotliDecompressSync, constants, crc32 } from "node:zlib";

// The first byte says how the rest is stored.
const PLAIN = 0;
const BROTLI = 1;
/** Added to either form, it says that the data ends with a CRC-32 of all before it. */
const CHECKED = 2;

/** Below this, starting the compressor costs more than it saves. */
const LEAST_BYTES = 512;

// Brotli's quickest levels outrun deflate's, most of all on data that does not compress.
const options = { params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 } };

export function compress(bytes: Uint8Array, worthTrying = true): Buffer {
  const small = worthTrying && bytes.length >= LEAST_BYTES ? brotliCompressSync(bytes, options) : bytes;
  const [form, rest] = small.length < 0.9 * bytes.length ? [BROTLI, small] : [PLAIN, bytes];
  const data = Buffer.concat([Buffer.of(form + CHECKED), rest, Buffer.alloc(4)]);
  data.writeUInt32LE(crc32(data.subarray(0, -4)), data.length - 4);
  return data;
}

/** Throws if the bytes are not those that were stored. Returns false for older data, which has no checksum. */
export function checkStored(data: ArrayBuffer): boolean {
  const bytes = Buffer.from(data);
  if (bytes[0] === PLAIN || bytes[0] === BROTLI) return false;
  if (crc32(bytes.subarray(0, -4)) !== bytes.readUInt32LE(bytes.length - 4)) throw new Error("its checksum is wrong");
  return true;
}

export function decompress(data: ArrayBuffer): Buffer {
  const rest = Buffer.from(data).subarray(1, checkStored(data) ? -4 : undefined);
  return (new Uint8Array(data)[0] ?? 0) % CHECKED === BROTLI ? brotliDecompressSync(rest) : rest;
}
