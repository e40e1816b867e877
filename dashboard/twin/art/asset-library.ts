import { getAsset } from "../../../shared/api/assets.ts";
import type { Api } from "../../../shared/api/client.ts";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { type AssetType, inspectAsset } from "../../../shared/assets/inspect-asset.ts";

const MB = 1024 * 1024;
/** The limit on one game's unpacked assets in a page. Assets past it are drawn as boxes. */
const MAX_BYTES = 3072 * MB;
/** What is kept of the assets that nothing shows now, since a seek may soon need them again. */
const SPARE = { bytes: 128 * MB, count: 1000 };
const MAX_FETCHES = 5;
const RETRY_MS = 3000;
const SWEEP_MS = 2000;

export interface AssetFile {
  bytes: Uint8Array<ArrayBuffer>;
  type: AssetType;
}

/** One way to use an asset, such as an image turned upside down. */
export interface AssetForm<Value> {
  key: string;
  decode(file: AssetFile): Value | Promise<Value>;
  dispose(value: Value): void;
}

interface Held {
  name: string;
  form: AssetForm<unknown>;
  state: "waiting" | "lacking" | "ready" | "refused";
  isLoading?: boolean;
  value?: unknown;
  bytes: number;
}

/** Something that draws from a library. */
export interface AssetUser {
  /** The names that it shows or waits for. */
  assetNames(): Iterable<string>;
  onAsset(name: string): void;
}

/** A game's assets as one page holds them. It fetches each once, checks it, and lets go of what nothing shows. */
export class AssetLibrary {
  readonly #api: Api;
  readonly #game: string;
  readonly #held = new Map<string, Held>();
  readonly #queue = new Set<Held>();
  readonly #users = new Set<AssetUser>();
  #fetches = 0;
  #waiting = 0;
  #bytes = 0;
  #timers: ReturnType<typeof setInterval>[] = [];

  constructor(api: Api, game: string) {
    this.#api = api;
    this.#game = game;
  }

  /** Adds a user of the library. Returns the function that removes it. */
  join(user: AssetUser): () => void {
    if (this.#users.add(user).size === 1)
      this.#timers = [setInterval(() => this.retry(), RETRY_MS), setInterval(() => this.#sweep(SPARE), SWEEP_MS)];
    return () => {
      if (!this.#users.delete(user) || this.#users.size > 0) return;
      for (const timer of this.#timers) clearInterval(timer);
      this.#sweep({ bytes: 0, count: 0 });
    };
  }

  /** Returns an asset, and starts to fetch it if needed. Undefined until it has loaded, and if it cannot be used. */
  get<Value>(name: string, form: AssetForm<Value>): Value | undefined {
    const key = `${name} ${form.key}`;
    const held = this.#held.get(key) ?? { name, form, state: "waiting", bytes: 0 };
    if (!this.#held.delete(key)) {
      this.#waiting++;
      this.#enqueue(held);
    }
    this.#held.set(key, held);
    return held.value as Value | undefined;
  }

  /** How many are on their way from the console, how many it does not have, and how many cannot be used. */
  count(): Record<Held["state"], number> {
    const names = this.#usedNames();
    const counts = { waiting: 0, lacking: 0, ready: 0, refused: 0 };
    for (const { name, state } of this.#held.values()) if (names.has(name)) counts[state]++;
    return counts;
  }

  /** Whether any is on its way for the first time. */
  get isLoading(): boolean {
    return this.#waiting > 0;
  }

  /** Asks again for those that the console lacked. */
  retry(): void {
    for (const held of this.#held.values()) if (held.state === "lacking" && !held.isLoading) this.#enqueue(held);
  }

  #enqueue(held: Held): void {
    this.#queue.add(held);
    if (this.#fetches < MAX_FETCHES) void this.#work();
  }

  async #work(): Promise<void> {
    this.#fetches++;
    for (const held of this.#queue) {
      this.#queue.delete(held);
      const before = held.state;
      held.isLoading = true;
      held.state = await this.#load(held);
      held.isLoading = false;
      if (before === "waiting") this.#waiting--;
      if (held.state !== before) for (const user of this.#users) user.onAsset(held.name);
    }
    this.#fetches--;
  }

  async #load(held: Held): Promise<Held["state"]> {
    let bytes: Uint8Array<ArrayBuffer>;
    try {
      const response = await this.#api(getAsset, { params: { game: this.#game, name: held.name } });
      bytes = new Uint8Array(await response.arrayBuffer());
    } catch (error) {
      return error instanceof ApiError && error.status === 422 ? "refused" : "lacking";
    }
    try {
      const { type, decodedBytes } = inspectAsset(bytes);
      if (this.#bytes + decodedBytes > MAX_BYTES) return "refused";
      held.bytes = decodedBytes;
      this.#bytes += decodedBytes;
      held.value = await held.form.decode({ bytes, type });
      return "ready";
    } catch {
      return "refused";
    }
  }

  #usedNames(): Set<string> {
    const names = new Set<string>();
    for (const user of this.#users) for (const name of user.assetNames()) names.add(name);
    return names;
  }

  #sweep(spare: typeof SPARE): void {
    const names = this.#usedNames();
    const kept = { bytes: 0, count: 0 };
    for (const [key, held] of [...this.#held].reverse()) {
      if (names.has(held.name) || held.isLoading) continue;
      kept.bytes += held.bytes;
      if (held.state === "ready" && kept.bytes <= spare.bytes && ++kept.count <= spare.count) continue;
      if (held.value !== undefined) held.form.dispose(held.value);
      this.#bytes -= held.bytes;
      if (held.state === "waiting") this.#waiting--;
      this.#held.delete(key);
      this.#queue.delete(held);
    }
  }
}
