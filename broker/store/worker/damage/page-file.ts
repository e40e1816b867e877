import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { PAGE_BYTES } from "../sqlite/database.ts";

// The layouts are those of https://sqlite.org/fileformat2.html
export const LOG_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
export const FRAME_BYTES = FRAME_HEADER_BYTES + PAGE_BYTES;
/** SQLite uses the page at 1 GiB only for locks, and Windows lets nobody read it then. Pages count from 1. */
export const LOCK_PAGE = 2 ** 30 / PAGE_BYTES + 1;
const MAGIC = "SQLite format 3\0";
const MAP_ENTRIES = Math.floor(PAGE_BYTES / 5);
// The pointer map's types for a tree's root page, and for its other pages.
const ROOT = 1;
const IN_TREE = 5;

function readAt(file: number, position: number, length: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafeSlow(length);
  try {
    return readSync(file, bytes, 0, length, position) === length ? bytes : undefined;
  } catch {
    // A bad sector.
    return undefined;
  }
}

function logChecksum(bytes: Buffer, [first, second]: number[], bigEndian: boolean): [number, number] {
  let [a = 0, b = 0] = [first, second];
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    a = (a + view.getUint32(at, !bigEndian) + b) >>> 0;
    b = (b + view.getUint32(at + 4, !bigEndian) + a) >>> 0;
  }
  return [a, b];
}

/** The pages of a database with its write-ahead log applied, read without SQLite, which gives up at damage. */
export class PageFile {
  /** Pages count from 1. */
  lastPage: number;
  readonly #file: number;
  readonly #log?: number;
  /** Where the log has a page's last committed form. */
  readonly #logged = new Map<number, number>();
  #map?: { page: number; bytes?: Buffer };

  constructor(path: string) {
    this.#file = openSync(path, "r");
    this.lastPage = Math.floor(fstatSync(this.#file).size / PAGE_BYTES);
    this.#log = existsSync(`${path}-wal`) ? openSync(`${path}-wal`, "r") : undefined;
    if (this.#log !== undefined) this.#readLog(this.#log);
  }

  /** The store's format number. Undefined if the file's header is not a database's. */
  get format(): number | undefined {
    const header = this.page(1);
    return header?.toString("latin1", 0, MAGIC.length) === MAGIC ? header.readInt32BE(60) : undefined;
  }

  page(number: number): Buffer | undefined {
    if (number < 1 || number > this.lastPage || number === LOCK_PAGE) return undefined;
    const logged = this.#logged.get(number);
    if (logged !== undefined && this.#log !== undefined) return readAt(this.#log, logged, PAGE_BYTES);
    return readAt(this.#file, (number - 1) * PAGE_BYTES, PAGE_BYTES);
  }

  /** The page above it in its tree, as the pointer map says. */
  parentOf(number: number): number | undefined {
    const entry = this.#mapEntry(number);
    return entry?.[0] === IN_TREE ? entry.readUInt32BE(1) : undefined;
  }

  isRoot(number: number): boolean {
    return this.#mapEntry(number)?.[0] === ROOT;
  }

  close(): void {
    closeSync(this.#file);
    if (this.#log !== undefined) closeSync(this.#log);
  }

  #mapEntry(number: number): Buffer | undefined {
    const first = number - ((number - 2) % (MAP_ENTRIES + 1));
    const page = first === LOCK_PAGE ? first + 1 : first;
    if (number <= page) return undefined;
    if (this.#map?.page !== page) this.#map = { page, bytes: this.page(page) };
    return this.#map.bytes?.subarray(5 * (number - page - 1));
  }

  #readLog(log: number): void {
    const header = readAt(log, 0, LOG_HEADER_BYTES);
    if (!header) return;
    const bigEndian = header.readUInt32BE() % 2 === 1;
    let sums = logChecksum(header.subarray(0, 24), [0, 0], bigEndian);
    let uncommitted: [page: number, at: number][] = [];
    for (let at = LOG_HEADER_BYTES; ; at += FRAME_BYTES) {
      const frame = readAt(log, at, FRAME_BYTES);
      if (!frame?.subarray(8, 16).equals(header.subarray(16, 24))) return;
      sums = logChecksum(
        frame.subarray(FRAME_HEADER_BYTES),
        logChecksum(frame.subarray(0, 8), sums, bigEndian),
        bigEndian,
      );
      if (sums[0] !== frame.readUInt32BE(16) || sums[1] !== frame.readUInt32BE(20)) return;
      uncommitted.push([frame.readUInt32BE(0), at + FRAME_HEADER_BYTES]);
      const pagesAtCommit = frame.readUInt32BE(4);
      if (pagesAtCommit === 0) continue;
      for (const [page, position] of uncommitted) this.#logged.set(page, position);
      uncommitted = [];
      this.lastPage = pagesAtCommit;
    }
  }
}
