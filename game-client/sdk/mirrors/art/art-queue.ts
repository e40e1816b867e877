import { TimeSlicer } from "../../../../shared/time-slicer.ts";
import { messageOf } from "../../names.ts";
import type { Channel } from "../../orders.ts";
import { ChangeBudget } from "./change-budget.ts";
import type { ArtEncoder, EncodedArt, RawArt, Sliced } from "./raw-art.ts";

/**
 * How long one slice of copying may take. Long frames leave few chances to copy, so a slice grows with the wait for it.
 * Otherwise a slow game's art would take minutes.
 */
const SLICING = { sliceMs: 1.5, growth: { share: 0.1, mostMs: 40 }, pause: () => rest(0) };
/** Copying pauses while this many bytes are being encoded, or are with the uplink and still in memory. */
const MAX_HELD_BYTES = 64 * 1024 * 1024;
const MAX_ENCODING = { small: 64, large: 2 };
const SMALL_BYTES = 64 * 1024;
const WAIT_MS = 100;

/** How to copy one piece of art from the game. */
export interface ArtSource {
  /** Names the art in a problem's message, such as `The texture "grass"`. */
  what: string;
  /** Copies one file, or the faces of a cube. `passing` is true for a sample of art that keeps changing. */
  copy(passing: boolean): Sliced<RawArt[]>;
  /** Another way to copy it, which is tried if `copy` fails. */
  otherwise?: ArtSource["copy"];
  /** True for a level's shape. Once it stops changing it is sent, whatever the budget. */
  essential?: boolean;
  /** The least time between two samples. */
  periodMs?: number;
}

/** One of the game's geometries or images, and the assets that it was last encoded as. */
export class Art {
  files?: Omit<EncodedArt, "bytes">[];
  /** The keys of the looks that show it. */
  readonly shownBy = new Set<unknown>();
  source?: ArtSource;
  version = Number.NaN;
  changedAtMs = 0;
  /** How often it has changed since its last sample. */
  changes = 0;
  sampledAtMs = -Infinity;
  isBusy = false;
}

/** Turns art into assets without holding up the game. It copies in short slices, and an encoder does the rest. */
export class ArtQueue {
  readonly #channel: Channel;
  readonly #encoder: ArtEncoder;
  readonly #onEncoded: (art: Art) => void;
  readonly #budget: ChangeBudget;
  readonly #slicer = new TimeSlicer(SLICING);
  readonly #arts = new WeakMap<object, Art>();
  /** `#lacking` is art that the console does not have at all. `#changed` has changed since it was sent. */
  readonly #lacking = new Set<Art>();
  readonly #changed = new Set<Art>();
  /** The assets that the uplink has been given. An entry goes when the game's art is garbage collected. */
  readonly #given = new Map<string, WeakRef<Art>>();
  readonly #forgetter = new FinalizationRegistry<string>(
    (name) => this.#given.get(name)?.deref() ?? this.#given.delete(name),
  );
  readonly #held = new Map<string, number>();
  readonly #encoding = new Set<Promise<void>>();
  #encodingLarge = 0;
  #heldBytes = 0;
  #hurriedUntilMs = -Infinity;
  #running?: Promise<void>;
  #isClosed = false;

  constructor(
    channel: Channel,
    encoder: ArtEncoder,
    bytesPerSecond: number | undefined,
    onEncoded: (art: Art) => void,
  ) {
    this.#channel = channel;
    this.#encoder = encoder;
    this.#budget = new ChangeBudget(bytesPerSecond);
    this.#onEncoded = onEncoded;
  }

  /** The art of one of the game's objects, which is sampled whenever `version` has changed. */
  of(owner: object, version: number, lookKey: unknown, source: ArtSource): Art {
    const art = this.#arts.get(owner) ?? new Art();
    this.#arts.set(owner, art);
    art.shownBy.add(lookKey);
    if (art.version === version) return art;
    Object.assign(art, { version, source, changedAtMs: performance.now(), changes: art.changes + 1 });
    this.#enqueue(art, art.sampledAtMs === -Infinity ? this.#lacking : this.#changed);
    return art;
  }

  /** An object's art as it was last sampled, for when the game has freed its pixels or arrays since. */
  known(owner: object): Art | undefined {
    return this.#arts.get(owner);
  }

  /** Call this when the uplink no longer holds an asset in memory. */
  taken(name: string): void {
    this.#heldBytes -= this.#held.get(name) ?? 0;
    this.#held.delete(name);
  }

  /** Encodes these assets again, because the console lacks them. */
  wanted(names: string[]): void {
    for (const name of names) {
      const art = this.#given.get(name)?.deref();
      this.#given.delete(name);
      if (art?.files?.some((file) => file.name === name)) this.#enqueue(art, this.#lacking);
    }
  }

  /** Resolves once the art that waits now is with the uplink, except for changes that the budget does not allow. */
  async drain(): Promise<void> {
    this.#hurriedUntilMs = performance.now();
    const waiting = [...this.#lacking, ...this.#changed];
    const isWaiting = (art: Art): boolean =>
      art.sampledAtMs <= this.#hurriedUntilMs &&
      (this.#lacking.has(art) || (this.#changed.has(art) && this.#isDue(art)));
    while (!this.#isClosed && waiting.some(isWaiting)) await rest(0);
    await Promise.all(this.#encoding);
  }

  close(): void {
    this.#isClosed = true;
    this.#encoder.close();
  }

  #enqueue(art: Art, queue: Set<Art>): void {
    queue.add(art);
    this.#running ??= this.#run().finally(() => {
      this.#running = undefined;
    });
  }

  #isDue(art: Art): boolean {
    return this.#budget.allows(art, art.changedAtMs <= this.#hurriedUntilMs);
  }

  #next(): Art | undefined {
    if (this.#heldBytes > MAX_HELD_BYTES) return undefined;
    if (this.#encoding.size >= MAX_ENCODING.small || this.#encodingLarge >= MAX_ENCODING.large) return undefined;
    for (const art of this.#lacking) if (!art.isBusy) return art;
    // One change at a time, since its cost is known only once it is encoded.
    if (this.#encoding.size === 0) for (const art of this.#changed) if (this.#isDue(art)) return art;
    return undefined;
  }

  async #run(): Promise<void> {
    this.#slicer.useUp();
    while (!this.#isClosed && this.#lacking.size + this.#changed.size > 0) {
      await this.#slicer.rest();
      const art = this.#next();
      if (art) await this.#sample(art);
      else {
        await Promise.race([...this.#encoding, rest(WAIT_MS)]);
        this.#slicer.useUp();
      }
    }
  }

  async #inSlices<Result>(work: Sliced<Result>, onWait?: () => void): Promise<Result> {
    for (let step = work.next(); ; ) {
      if (step.done) return step.value;
      if (step.value) onWait?.();
      const given = await step.value;
      await this.#slicer.rest();
      step = work.next(given);
    }
  }

  /** Resolves once the art is copied, or has to wait for the browser or the GPU. The rest goes on afterwards. */
  async #sample(art: Art): Promise<void> {
    const { what, copy, otherwise } = art.source as ArtSource;
    const isChange = !this.#lacking.delete(art);
    const passing = isChange && this.#budget.isPassing(art);
    this.#changed.delete(art);
    Object.assign(art, { isBusy: true, changes: 0, sampledAtMs: performance.now() });
    let letNextBegin = (): void => {};
    const waits = new Promise<void>((resolve) => {
      letNextBegin = resolve;
    });
    const copied = this.#inSlices(copy(passing), letNextBegin);
    let isLarge = false;
    const encodeAll = (raws: RawArt[]): Promise<EncodedArt[]> => {
      if (!isLarge && raws.some((raw) => !isSmall(raw))) {
        isLarge = true;
        this.#encodingLarge++;
      }
      return Promise.all(raws.map((raw) => this.#encoder.encode(raw)));
    };
    const encoding: Promise<void> = copied
      .then(encodeAll)
      .catch((error) => (otherwise ? this.#inSlices(otherwise(passing)).then(encodeAll) : Promise.reject(error)))
      .then((files) => this.#give(art, files, isChange, passing))
      .catch((error) => this.#channel.lose("unreadable", `${what} cannot be sent to the twin (${messageOf(error)}).`))
      .finally(() => {
        art.isBusy = false;
        if (isLarge) this.#encodingLarge--;
        this.#encoding.delete(encoding);
      });
    this.#encoding.add(encoding);
    await Promise.race([waits, copied.catch(() => {})]);
  }

  #give(art: Art, files: EncodedArt[], isChange: boolean, passing: boolean): void {
    if (files.length === 0) return;
    for (const { name, bytes } of files) {
      const isNew = !this.#given.has(name);
      this.#given.set(name, new WeakRef(art));
      if (!isNew) continue;
      if (!passing) this.#forgetter.register(art, name);
      if (isChange) this.#budget.spend(bytes.length);
      const size = bytes.length;
      if (!this.#channel.send({ type: "asset", t: this.#channel.now(), name, bytes, passing })) continue;
      this.#heldBytes += size - (this.#held.get(name) ?? 0);
      this.#held.set(name, size);
    }
    // A sample that has been replaced will not be asked for again.
    for (const { name } of art.files ?? [])
      if (passing && !files.some((file) => file.name === name)) this.#given.delete(name);
    art.files = files.map(({ name, peak }) => ({ name, peak }));
    // A sample of changing art has low quality, so another follows even if the art has stopped changing since.
    if (passing) this.#enqueue(art, this.#changed);
    this.#onEncoded(art);
  }
}

const rest = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

const isSmall = (raw: RawArt): boolean =>
  raw.type === "arrays" && Object.values(raw.arrays).every(({ array }) => array.byteLength < SMALL_BYTES);
