import { crc32 } from "node:zlib";

/** Stored bytes are not what was written. */
export class DamageError extends Error {}

export const isDamage = (error: unknown): boolean =>
  error instanceof DamageError ||
  /^SQLITE_(CORRUPT|NOTADB|IOERR_CORRUPTFS)/.test(String((error as { code?: string }).code));

/** Runs a function that decodes stored bytes, and turns any failure into a `DamageError`. */
export function readStored<T>(what: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw new DamageError(`${what} cannot be read`, { cause });
  }
}

/** SQLite notices damage to its own structure, but none to the values in it. */
export const checksumOf = (...parts: (string | Uint8Array)[]): number =>
  parts.reduce((sum, part) => crc32(part, sum), 0);

/** Throws if a row is damaged. An older row has no checksum, and is only tried with `read`. */
export function verify(
  what: string,
  checksum: number | null | undefined,
  parts: (string | Uint8Array)[],
  read: () => unknown,
): void {
  if (typeof checksum !== "number") readStored(what, read);
  else if (checksum !== readStored(what, () => checksumOf(...parts)))
    throw new DamageError(`${what} has changed on disk`);
}
