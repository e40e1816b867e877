import { isUtf8 } from "node:buffer";

/** A view, not a copy. */
export const asBuffer = (bytes: Uint8Array): Buffer =>
  Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** The text that encodes back to exactly these bytes, a leading BOM included, if there is one. */
export const exactText = (bytes: Uint8Array): string | undefined =>
  isUtf8(bytes) ? asBuffer(bytes).toString() : undefined;
