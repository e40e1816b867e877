import { hash } from "node:crypto";
import { kinds } from "../../shared/protocol/registry.ts";
import type { Placed } from "../../shared/timeline/entry.ts";

/** The part of an asset that one message carries. A raw file counts as a single part. */
export interface AssetPiece {
  name: string;
  part: number;
  parts: number;
  /** Where the part's bytes begin in the inflated payload, and how many they are. */
  headBytes: number;
  bytes: number;
}

/** A cache, so that a raw file is hashed only once, however many ask for its name. */
const pieces = new WeakMap<Uint8Array, AssetPiece>();

export function pieceOf({ kind, value }: Placed): AssetPiece | undefined {
  if (kind !== "asset" || !("bytes" in value)) return undefined;
  const { bytes } = value;
  const piece =
    pieces.get(bytes) ??
    ("name" in value
      ? { ...value, bytes: bytes.length }
      : { name: hash("sha256", bytes), part: 0, parts: 1, headBytes: 0, bytes: bytes.length });
  pieces.set(bytes, piece);
  return piece;
}

export function mentionsOf({ kind, value }: Placed): string[] {
  const names = kinds[kind].assets?.(value) ?? [];
  return names.length > 1 ? [...new Set(names)] : names;
}
