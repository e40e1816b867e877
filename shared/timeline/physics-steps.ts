import { protocolLimits } from "../protocol/limits.ts";
import { type BodyFrame, toBodyFrame } from "../protocol/physics/body-frame.ts";
import { unpackPhysics } from "../protocol/physics/packed-physics.ts";
import type { Entry } from "./entry.ts";
import type { Track } from "./track.ts";

const MAX_CACHED_BYTES = 64 * 1024 * 1024;
/** What a step costs beside its numbers, roughly. */
const STEP_OVERHEAD_BYTES = 2048;

const sizeOf = (frames: BodyFrame[]): number =>
  frames.reduce((sum, frame) => sum + frame.values.byteLength + STEP_OVERHEAD_BYTES, 0);

/** Decodes physics entries when they are asked for, and remembers the latest. */
export class PhysicsSteps {
  readonly #track: Track<"physics">;
  readonly #cache = new Map<Entry<"physics">, BodyFrame[]>();
  #cachedBytes = 0;

  constructor(track: Track<"physics">) {
    this.#track = track;
  }

  /** An entry has no steps while any batch between it and its keyframe is missing. */
  of(entry: Entry<"physics">): BodyFrame[] {
    const chain: Entry<"physics">[] = [];
    let link: Entry<"physics"> | undefined = entry;
    while (link && !this.#cache.has(link) && !link.standsAlone) {
      if (entry.t - link.t > protocolLimits.maxKeyframeAgeMs) return [];
      chain.push(link);
      link = link.seq ? this.#track.bySeq(link.seq - 1) : undefined;
    }
    if (!link) return [];
    let frames = this.#cache.get(link) ?? this.#decode(link);
    for (const delta of chain.reverse()) {
      const before = frames.at(-1);
      if (!before) return [];
      frames = this.#decode(delta, before);
    }
    return frames;
  }

  #decode(entry: Entry<"physics">, before?: BodyFrame): BodyFrame[] {
    const { value, t } = entry;
    // The entry's time is its first step's, and the batch counts from its message's.
    const frames =
      "packed" in value ? unpackPhysics(value, t - (value.times[0] ?? 0) / 1000, before) : [toBodyFrame(value, t)];
    this.#cache.set(entry, frames);
    this.#cachedBytes += sizeOf(frames);
    for (const oldest of this.#cache.keys()) {
      if (this.#cachedBytes <= MAX_CACHED_BYTES) break;
      this.forget(oldest);
    }
    return frames;
  }

  forget(entry: Entry<"physics">): void {
    this.#cachedBytes -= sizeOf(this.#cache.get(entry) ?? []);
    this.#cache.delete(entry);
  }
}
