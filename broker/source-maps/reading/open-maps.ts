import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { OpenMap, type StoredMap } from "./open-map.ts";

/** The largest map fits by itself, and all of them in the heap of a background process. */
const MOST_HELD_BYTES = 400 * 2 ** 20;
/** Decoding makes an array of every five characters or so. */
const BYTES_PER_MAPPINGS_CHAR = 20;

/** The maps that were last used. One is used at a time, so that the memory has a bound. */
export class OpenMaps {
  readonly #held = new LRUCache<string, OpenMap>({ maxSize: MOST_HELD_BYTES });
  #last: Promise<unknown> = Promise.resolve();

  use<T>(hash: string, parts: () => AsyncIterable<Uint8Array>, work: (map: OpenMap) => Promise<T>): Promise<T> {
    const done = this.#last.then(async () => {
      return work(this.#held.get(hash) ?? this.#open(hash, await buffer(parts())));
    });
    this.#last = done.catch(() => {});
    return done;
  }

  clear(): void {
    this.#held.clear();
  }

  #open(hash: string, packed: Buffer): OpenMap {
    if (createHash("sha256").update(packed).digest("hex") !== hash)
      throw new ApiError(410, "A part of it is missing from the store.");
    const text = gunzipSync(packed).toString();
    const stored: StoredMap = JSON.parse(text);
    const bytes = 2 * text.length + BYTES_PER_MAPPINGS_CHAR * stored.mappings.length;
    const map = new OpenMap(stored);
    // The cache would refuse an entry that is larger than it is.
    this.#held.set(hash, map, { size: Math.min(bytes, MOST_HELD_BYTES) });
    return map;
  }
}
