import { brotliCompressSync, brotliDecompressSync, constants, crc32 } from "node:zlib";

// The first byte says how the rest is stored.
const PLAIN = 0;
const BROTLI = 1;
/** Added to either form, it says that the data ends with a CRC-32 of all before it. */
const CHECKED = 2;

/** Below this, starting the compressor costs more than it saves. */
const LEAST_BYTES = 512;

const optionsFor = (quality: number) => ({
  params: { [constants.BROTLI_PARAM_QUALITY]: quality, [constants.BROTLI_PARAM_LGWIN]: 18 },
});

/** `mostShare` is of the plain size. A result above it is not worth unpacking at each read. */
const efforts = {
  none: undefined,
  // Brotli's quickest levels outrun deflate's, most of all on data that does not compress.
  quick: { options: optionsFor(1), mostShare: 0.9 },
  // It takes about four times as long, and gives a fifth less.
  thorough: { options: optionsFor(5), mostShare: 0.92 },
};
export type Effort = keyof typeof efforts;

/** Commits wait for about 2 ms while this much is compressed thoroughly. */
const MOST_THOROUGH_BYTES = 96 * 1024;

/** The effort for so many bytes of a generation. `usual` is that of a busy console. */
export const effortFor = ({ isQuiet }: { isQuiet: boolean }, bytes: number, usual: Effort = "quick"): Effort =>
  isQuiet && bytes <= MOST_THOROUGH_BYTES ? "thorough" : usual;

export function compress(bytes: Uint8Array, effort: Effort = "quick"): Buffer {
  const way = bytes.length >= LEAST_BYTES ? efforts[effort] : undefined;
  const small = way && brotliCompressSync(bytes, way.options);
  const [form, rest] = small && small.length < way.mostShare * bytes.length ? [BROTLI, small] : [PLAIN, bytes];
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
