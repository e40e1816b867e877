import { kindNamed } from "../../../../shared/protocol/registry.ts";
import type { Steps } from "../pace.ts";
import { tiers } from "../recording/chunks.ts";
import { type ChunkEntry, SELECT_ENTRY } from "../removal.ts";
import type { Database } from "../sqlite/database.ts";

interface Holder {
  bytes: number;
}

interface Device extends Holder {
  /** The chunks of each tier, oldest first. */
  detail: Set<Held>;
  outline: Set<Held>;
}

interface Game extends Holder {
  devices: Map<string, Device>;
}

/** A chunk that a report keeps. Its bytes include those of the assets that no later such chunk mentions. */
interface Held extends Holder {
  id: number;
  chunkBytes: number;
  game: Game;
  device: Device;
  assets: Set<string>;
}

function largest<T extends Holder>(holders: Iterable<T>): T | undefined {
  let found: T | undefined;
  for (const holder of holders) if (holder.bytes > (found?.bytes ?? 0)) found = holder;
  return found;
}

/** How much of the store each game and device keeps through its reports. It is derived, and read when first needed. */
export class Holdings {
  bytes = 0;
  readonly #db: Database;
  readonly #games = new Map<string, Game>();
  readonly #held = new Map<number, Held>();
  /** By game and name. */
  readonly #assetHolders = new Map<string, Held>();
  #chunkBytes = 0;
  #isNeeded = false;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Catches up with a restart, a deleted session or a transaction that was rolled back. */
  *update(): Steps {
    const db = this.#db;
    this.#isNeeded = true;
    const stored = db.get<Holder>("SELECT bytes FROM tiers WHERE tier = ?", tiers.reported)?.bytes ?? 0;
    if (stored === this.#chunkBytes) return;
    const rows = db.all<{ id: number }>("SELECT id FROM chunks WHERE tier = ? ORDER BY id", tiers.reported);
    const ids = new Set(rows.map(({ id }) => id));
    for (const id of this.#held.keys()) if (!ids.has(id)) this.remove(id);
    for (const id of ids) {
      const chunk = this.#held.has(id) ? undefined : db.get<ChunkEntry>(`${SELECT_ENTRY} WHERE id = ?`, id);
      if (chunk) yield this.add(chunk);
    }
  }

  add({ id, session, kind, bytes, fromT, toT }: ChunkEntry): undefined {
    if (!this.#isNeeded) return;
    const [gameId = "", deviceId = ""] = session?.split("/") ?? [];
    const game = this.#games.get(gameId) ?? { bytes: 0, devices: new Map() };
    const device = game.devices.get(deviceId) ?? { bytes: 0, detail: new Set(), outline: new Set() };
    this.remove(id);
    this.#games.set(gameId, game);
    game.devices.set(deviceId, device);
    const held: Held = { id, bytes: 0, chunkBytes: bytes, game, device, assets: new Set() };
    device[kindNamed(kind)?.tier ?? "outline"].add(held);
    this.#held.set(id, held);
    this.#chunkBytes += bytes;
    this.#charge(held, bytes);
    const assets = this.#db.all<Holder & { name: string }>(
      `SELECT game || name AS name, max(bytes) AS bytes FROM assetUses JOIN assetFiles USING (game, name)
       WHERE session = ? AND kind = ? AND toT >= ? AND fromT <= ? GROUP BY 1`,
      ...[session, kind, fromT, toT],
    );
    for (const asset of assets) {
      const before = this.#assetHolders.get(asset.name);
      if (before?.assets.delete(asset.name))
        this.#charge(before, -Math.min(asset.bytes, before.bytes - before.chunkBytes));
      this.#assetHolders.set(asset.name, held);
      held.assets.add(asset.name);
      this.#charge(held, asset.bytes);
    }
  }

  remove(id: number): void {
    const held = this.#held.get(id);
    if (!held) return;
    this.#held.delete(id);
    this.#chunkBytes -= held.chunkBytes;
    this.#charge(held, -held.bytes);
    for (const asset of held.assets) this.#assetHolders.delete(asset);
    for (const queue of [held.device.detail, held.device.outline]) queue.delete(held);
  }

  /** The chunk to give up first: the oldest of the device that holds most, in the game that holds most. */
  get firstToGo(): number | undefined {
    const device = largest(largest(this.#games.values())?.devices.values() ?? []);
    const [held] = (device?.detail.size ? device.detail : device?.outline) ?? [];
    return held?.id;
  }

  #charge(held: Held, bytes: number): void {
    for (const holder of [held, held.device, held.game, this]) holder.bytes += bytes;
  }
}
