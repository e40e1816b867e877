import { randomBytes } from "node:crypto";
import { closeSync, fstatSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { freeBytesIn } from "../../free-bytes.ts";

/**
 * Holds disk space back, so that a session can still be deleted once the disk is full. Its file has no name, so the
 * space is free again when the console ends, and the next start has room.
 */
export class Reserve {
  readonly #dataDir: string;
  readonly #wantedBytes: number;
  #file?: number;

  constructor(dataDir: string, wantedBytes: number) {
    this.#dataDir = dataDir;
    this.#wantedBytes = Math.floor(wantedBytes);
  }

  /** Fills the reserve, but with no more than a share of the free space. */
  fill(share = 1 / 4): void {
    try {
      const path = join(this.#dataDir, "reserve");
      if (this.#file === undefined) {
        this.#file = openSync(path, "a");
        rmSync(path);
      }
      const heldBytes = fstatSync(this.#file).size;
      if (heldBytes >= this.#wantedBytes) return;
      const bytes = Math.min(this.#wantedBytes, Math.floor(share * (freeBytesIn(this.#dataDir) + heldBytes)));
      // The bytes are random, or a file system that compresses would hold nothing back.
      if (bytes > heldBytes) writeSync(this.#file, randomBytes(bytes - heldBytes));
    } catch {
      // There is less room than it seemed, as under a quota. What was written has to do.
    }
  }

  release(): void {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }
}
