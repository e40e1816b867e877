import { PAGE_BYTES } from "../sqlite/database.ts";
import type { PageFile } from "./page-file.ts";

// B-trees and records, as in https://sqlite.org/fileformat2.html
const INDEX_INTERIOR = 2;
const TABLE_INTERIOR = 5;
const INDEX_LEAF = 10;
const TABLE_LEAF = 13;
const FILE_HEADER_BYTES = 100;
const MOST_LOCAL = { table: PAGE_BYTES - 35, index: Math.floor(((PAGE_BYTES - 12) * 64) / 255) - 23 };
const LEAST_LOCAL = Math.floor(((PAGE_BYTES - 12) * 32) / 255) - 23;
const INTEGER_BYTES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0];

export type StoredValue = number | string | Uint8Array | null;

/** `values` is absent if the cell cannot be read. */
export interface Cell {
  rowid?: number;
  values?: StoredValue[];
}

/** Exact up to 2^53, past which the store has no numbers. */
function varint(bytes: Buffer, at: number): [value: number, next: number] {
  let value = 0n;
  for (let i = 0; i < 8; i++) {
    const byte = bytes.readUInt8(at + i);
    value = (value << 7n) | BigInt(byte & 0x7f);
    if (byte < 0x80) return [Number(value), at + i + 1];
  }
  return [Number(BigInt.asIntN(64, (value << 8n) | BigInt(bytes.readUInt8(at + 8)))), at + 9];
}

function valueOfType(type: number, bytes: Buffer): StoredValue {
  if (type >= 12) return type % 2 === 1 ? bytes.toString() : new Uint8Array(bytes);
  if (type === 0) return null;
  if (type === 8 || type === 9) return type - 8;
  if (type === 7) return bytes.readDoubleBE();
  return type === 6 ? Number(bytes.readBigInt64BE()) : bytes.readIntBE(0, bytes.length);
}

function valuesIn(record: Buffer): StoredValue[] {
  const values: StoredValue[] = [];
  const [headerBytes, firstType] = varint(record, 0);
  let end = headerBytes;
  for (let at = firstType, type = 0; at < headerBytes; ) {
    [type, at] = varint(record, at);
    const length = type >= 12 ? Math.floor((type - 12) / 2) : (INTEGER_BYTES[type] ?? Number.NaN);
    end += length;
    values.push(valueOfType(type, record.subarray(end - length, end)));
  }
  if (end !== record.length) throw new RangeError("its fields do not fill it");
  return values;
}

function recordAt(file: PageFile, page: Buffer, at: number, size: number, mostLocal: number): Buffer {
  const spilled = LEAST_LOCAL + ((size - LEAST_LOCAL) % (PAGE_BYTES - 4));
  const local = size <= mostLocal ? size : spilled <= mostLocal ? spilled : LEAST_LOCAL;
  if (size < 0 || size > file.lastPage * PAGE_BYTES || at + local > PAGE_BYTES)
    throw new RangeError("its size is wrong");
  const parts = [page.subarray(at, at + local)];
  let next = local < size ? page.readUInt32BE(at + local) : 0;
  for (let left = size - local; left > 0; left -= PAGE_BYTES - 4) {
    const overflow = file.page(next);
    if (!overflow) throw new RangeError("its end is missing");
    parts.push(overflow.subarray(4));
    next = overflow.readUInt32BE();
  }
  if (next !== 0) throw new RangeError("it does not end");
  return Buffer.concat(parts, size);
}

/** The cells of one page of a tree, and the pages below it. Undefined if it is no such page. */
function readTreePage(
  file: PageFile,
  number: number,
  byRowid: boolean,
): { cells: Iterable<Cell>; below: number[] } | undefined {
  const page = file.page(number);
  const start = number === 1 ? FILE_HEADER_BYTES : 0;
  const [interior, leaf] = byRowid ? [TABLE_INTERIOR, TABLE_LEAF] : [INDEX_INTERIOR, INDEX_LEAF];
  if (!page || (page[start] !== interior && page[start] !== leaf)) return undefined;
  const isLeaf = page[start] === leaf;
  const pointers = start + (isLeaf ? 8 : 12);
  const count = page.readUInt16BE(start + 3);
  if (pointers + 2 * count > PAGE_BYTES) return undefined;
  const places = Array.from({ length: count }, (_, i) => page.readUInt16BE(pointers + 2 * i));
  const childAt = (at: number): number => (at + 4 <= PAGE_BYTES ? page.readUInt32BE(at) : 0);

  function* cells(bytes: Buffer): Iterable<Cell> {
    for (const place of byRowid && !isLeaf ? [] : places) {
      const cell: Cell = {};
      try {
        let [size, at] = varint(bytes, isLeaf ? place : place + 4);
        if (byRowid) [cell.rowid, at] = varint(bytes, at);
        cell.values = valuesIn(recordAt(file, bytes, at, size, byRowid ? MOST_LOCAL.table : MOST_LOCAL.index));
      } catch {
        // A cell that cannot be read is yielded without values.
      }
      yield cell;
    }
  }
  return { cells: cells(page), below: isLeaf ? [] : [...places, start + 8].map(childAt) };
}

/** Calls back with every cell of a tree that can be reached, and returns how many of its pages cannot be read. */
export function readTree(file: PageFile, root: number, byRowid: boolean, onCell: (cell: Cell) => void): number {
  const seen = new Set<number>();
  let damagedPages = 0;
  const visit = (first: number): void => {
    for (const waiting = [first]; waiting.length > 0; ) {
      const number = waiting.pop() ?? 0;
      const page = seen.has(number) ? undefined : readTreePage(file, number, byRowid);
      seen.add(number);
      if (!page) damagedPages++;
      for (const cell of page?.cells ?? []) onCell(cell);
      waiting.push(...(page?.below.reverse() ?? []));
    }
  };
  visit(root);
  // Pages below a damaged one may still be sound, and the pointer map says which pages those are.
  for (let known = 0; damagedPages > 0 && seen.size > known; ) {
    known = seen.size;
    for (let number = 3; number <= file.lastPage; number++) {
      if (!seen.has(number) && seen.has(file.parentOf(number) ?? -1)) visit(number);
    }
  }
  return damagedPages;
}
