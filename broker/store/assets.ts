import { EventEmitter, once } from "node:events";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import { pieceOf } from "./asset-facts.ts";
import type { Reading } from "./store.ts";
import type { StoreClient } from "./store-client.ts";

/** An upload is `partial` until its last part, and then `unchecked` until it is `held`, `refused` or dropped. */
export interface AssetFile {
  id: number;
  game: string;
  name: string;
  /** Who sent it. */
  device: string;
  state: "partial" | "unchecked" | "held" | "refused";
  bytes: number;
  parts: number;
  /** 1 if the file came in parts, and 0 if it came as a raw file. */
  inParts: number;
  /** Why it was refused. */
  cause: string | null;
  /** When its last part was stored, in Unix milliseconds. */
  storedAt: number;
}

/** The session times of the first and the last message of a kind that mention an asset. */
export interface AssetUse {
  name: string;
  kind: string;
  fromT: number;
  toT: number;
}

export type AssetVerdict = { state: "held" | "dropped" } | { state: "refused"; cause: string };

/** The wait for a check has a timeout, because a file that is removed before its check never emits `settled`. */
const LOOK_AGAIN_MS = 1000;

/**
 * The games' assets. Each is written with the messages that carry it, and removed with the last message that mentions
 * it. The event `written` tells the checker that there may be an upload to check.
 */
export class StoredAssets extends EventEmitter<{ written: []; settled: [] }> {
  readonly #client: StoreClient;

  constructor(client: StoreClient) {
    super();
    this.#client = client;
    this.setMaxListeners(0);
  }

  /** For each name, the checked file if there is one, or else any uploads of it. */
  find(game: string, names: readonly string[]): Promise<AssetFile[]> {
    return this.#client.call("findAssets", game, names);
  }

  /** The held or refused file of a name, once any finished upload of it has had its check. */
  async checked(game: string, name: string): Promise<AssetFile | undefined> {
    for (;;) {
      const files = await this.find(game, [name]);
      const checked = files.find(isChecked);
      if (checked || files.every(({ state }) => state === "partial")) return checked;
      await once(this, "settled", { signal: AbortSignal.timeout(LOOK_AGAIN_MS) }).catch(() => {});
    }
  }

  /** Some of the uploads that wait for their check, oldest first. */
  unchecked(): Promise<AssetFile[]> {
    return this.#client.call("uncheckedAssets");
  }

  async settle(id: number, verdict: AssetVerdict): Promise<void> {
    await this.#client.call("settleAsset", id, verdict);
    this.emit("settled");
  }

  /** A file's parts in order, as they came. It ends early if the file is removed meanwhile. */
  parts(id: number): AsyncIterable<{ headBytes: number; payload: ArrayBuffer }> {
    return this.#client.read("assetParts", id);
  }

  /** A session's uses that overlap a range of its time, and the names of those assets that the store holds. */
  async uses(key: SessionKey, fromT: number, toT: number): Promise<{ uses: AssetUse[]; held: Set<string> }> {
    const [uses, held] = [[] as AssetUse[], new Set<string>()];
    for await (const page of this.#client.read("assetUses", key, fromT, toT)) {
      uses.push(...page);
      const files =
        page.length > 0
          ? await this.find(
              key.game,
              page.map(({ name }) => name),
            )
          : [];
      for (const { name, state } of files) if (state === "held") held.add(name);
    }
    return { uses, held };
  }

  /**
   * Returns a test for one import: is this an asset that the store already holds for that session? An export adds a
   * session's assets as messages that were never recorded, and these must not be imported as new.
   */
  importFilter(): (reading: Reading) => Promise<boolean> {
    const brought = new Set<string>();
    return async ({ key, placed }) => {
      const name = pieceOf(placed)?.name;
      const path = `${key.game}/${name}`;
      if (!name || brought.has(path)) return false;
      if (await this.#client.call("isAssetHeldFor", key, name)) return true;
      brought.add(path);
      return false;
    };
  }
}

export const isChecked = ({ state }: AssetFile): boolean => state === "held" || state === "refused";
