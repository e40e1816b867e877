import { messageOf } from "../../names.ts";
import type { Shelf } from "../storage.ts";

const MB = 1024 * 1024;
/** An asset that reaches the console within this time is never written to disk. */
const SAVE_WAIT_MS = 1000;
const MAX_UNSAVED_BYTES = 16 * MB;
const KEY = /^([\w-]+)\.([0-9a-f]{64})\.(\d+)\.(\d+)\.(passing|lasting)$/;

/** An asset that the console is not known to have. `session` and `t` say when it was made. */
export interface Art {
  name: string;
  session: string;
  t: number;
  size: number;
  passing: boolean;
  /** The broker has acknowledged every part, so dropping this copy is not counted as a loss. */
  delivered?: boolean;
  /** A console asked the game for it, so it is sent even if another on the same broker has it. */
  askedFor?: boolean;
}

export interface ArtBounds {
  bytes: number;
  passingBytes: number;
  /** The limit for art that cannot be written to disk. */
  memoryBytes: number;
}

export interface HeldArtEvents {
  /** The asset's bytes have left memory. */
  released(art: Art): void;
  /** The asset was removed to make room. */
  evicted(art: Art): void;
  problem(message: string): void;
}

const keyOf = ({ session, name, t, size, passing }: Art): string =>
  [session, name, t, size, passing ? "passing" : "lasting"].join(".");

/** Holds assets in memory for a moment, and then on disk, where the next run finds them. */
export class HeldArt {
  readonly #shelf?: Shelf;
  readonly #bounds: ArtBounds;
  readonly #events: HeldArtEvents;
  /** Oldest first. */
  readonly #byName = new Map<string, Art>();
  readonly #inMemory = new Map<Art, Uint8Array>();
  readonly #unsaved = new Set<Art>();
  readonly #onShelf = new Set<Art>();
  readonly #writes = new Set<Promise<unknown>>();
  readonly #totals: ArtBounds = { bytes: 0, passingBytes: 0, memoryBytes: 0 };
  #timer?: ReturnType<typeof setTimeout>;

  constructor(shelf: Shelf | undefined, bounds: ArtBounds, events: HeldArtEvents) {
    this.#shelf = shelf;
    this.#bounds = bounds;
    this.#events = events;
  }

  get all(): Art[] {
    return [...this.#byName.values()];
  }

  get(name: string): Art | undefined {
    return this.#byName.get(name);
  }

  /** Whether it is on disk, or will be. */
  outlivesRun(art: Art): boolean {
    return this.#onShelf.has(art) || this.#unsaved.has(art);
  }

  /** Lists the assets that earlier runs left on disk, without reading their bytes. */
  async restore(session: string): Promise<Art[]> {
    const found: Art[] = [];
    // A storage error is ignored here, and reported later if there is art to save.
    for (const key of (await this.#shelf?.keys().catch(() => [])) ?? []) {
      const [, madeIn, name = "", t, size, life] = KEY.exec(key) ?? [];
      if (madeIn === undefined || madeIn === session) continue;
      found.push({ name, session: madeIn, t: Number(t), size: Number(size), passing: life === "passing" });
    }
    const newer = this.all;
    this.#byName.clear();
    for (const art of found.sort((a, b) => a.session.localeCompare(b.session) || a.t - b.t)) {
      this.#onShelf.add(art);
      this.#count(art, 1);
    }
    for (const art of [...found, ...newer]) {
      const older = this.#byName.get(art.name);
      if (older) this.remove(older);
      this.#byName.set(art.name, art);
    }
    this.#makeRoom();
    return found.filter((art) => this.#byName.get(art.name) === art);
  }

  /** The caller must first remove any asset of the same name. */
  add(art: Art, bytes: Uint8Array, saveNow: boolean): void {
    this.#byName.set(art.name, art);
    this.#inMemory.set(art, bytes);
    this.#totals.memoryBytes += art.size;
    this.#count(art, 1);
    if (this.#shelf) this.#unsaved.add(art);
    this.#makeRoom();
    if (saveNow || this.#totals.memoryBytes > MAX_UNSAVED_BYTES) this.save();
    else this.#timer ??= setTimeout(() => this.save(), SAVE_WAIT_MS);
  }

  /** Undefined if it is gone, as when another run has delivered it. */
  async load(art: Art): Promise<Uint8Array | undefined> {
    return this.#inMemory.get(art) ?? this.#track(this.#shelf?.get(keyOf(art)));
  }

  remove(art: Art): void {
    if (this.#byName.get(art.name) !== art) return;
    this.#byName.delete(art.name);
    this.#unsaved.delete(art);
    this.#count(art, -1);
    this.#release(art);
    if (this.#onShelf.delete(art)) void this.#track(this.#shelf?.delete(keyOf(art)));
  }

  save(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const art of this.#unsaved) {
      this.#onShelf.add(art);
      const write = this.#shelf?.put(keyOf(art), this.#inMemory.get(art) as Uint8Array);
      write?.then(
        () => this.#release(art),
        () => this.#onShelf.delete(art),
      );
      void this.#track(write);
    }
    this.#unsaved.clear();
  }

  async close(): Promise<void> {
    this.save();
    await Promise.all(this.#writes);
  }

  #count({ size, passing }: Art, sign: number): void {
    this.#totals.bytes += sign * size;
    if (passing) this.#totals.passingBytes += sign * size;
  }

  #release(art: Art): void {
    if (!this.#inMemory.delete(art)) return;
    this.#totals.memoryBytes -= art.size;
    this.#events.released(art);
  }

  /**
   * Evicts delivered art first, then samples of changing art, then the rest. Within each group the oldest goes first.
   */
  #makeRoom(): void {
    const isOver = (bound: keyof ArtBounds): boolean => this.#totals[bound] > this.#bounds[bound];
    for (const goes of [(art: Art) => art.delivered, (art: Art) => art.passing, () => true]) {
      for (const art of this.#byName.values()) {
        if (!isOver("bytes") && !isOver("passingBytes") && !isOver("memoryBytes")) return;
        const isStuck = this.#inMemory.has(art) && !this.outlivesRun(art);
        const helps = isOver("bytes") || (art.passing && isOver("passingBytes")) || (isStuck && isOver("memoryBytes"));
        if (!helps || !goes(art)) continue;
        this.remove(art);
        this.#events.evicted(art);
      }
    }
  }

  #track<T>(work?: Promise<T>): Promise<T | undefined> | undefined {
    const tracked: Promise<T | undefined> | undefined = work
      ?.catch((error) => void this.#events.problem(`Art is kept in memory only (${messageOf(error)}).`))
      .finally(() => tracked && this.#writes.delete(tracked));
    if (tracked) this.#writes.add(tracked);
    return tracked;
  }
}
