import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

// The first byte says how the rest is stored.
const PLAIN = 0;
const BROTLI = 1;

/** Below this, starting the compressor costs more than it saves. */
const LEAST_BYTES = 512;

// Brotli's quickest levels outrun deflate's, most of all on data that does not compress.
const options = { params: { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 } };

export function compress(bytes: Uint8Array, worthTrying = true): Buffer {
  const small = worthTrying && bytes.length >= LEAST_BYTES ? brotliCompressSync(bytes, options) : bytes;
  return Buffer.concat(small.length < 0.9 * bytes.length ? [Buffer.of(BROTLI), small] : [Buffer.of(PLAIN), bytes]);
}

export function decompress(data: ArrayBuffer): Buffer {
  const rest = Buffer.from(data, 1);
  return new Uint8Array(data)[0] === BROTLI ? brotliDecompressSync(rest) : rest;
}
