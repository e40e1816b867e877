import type { HistoryEntry, Layer } from "../../../shared/api/config.ts";
import { emptyLayer, type Scope, scopeName, scopeOf } from "../../../shared/config/layers.ts";
import type { JsonObject } from "../../../shared/protocol/fields.ts";
import type { Store, Table } from "../../store/store.ts";
import { sortable } from "../sortable.ts";

export type Author = Pick<HistoryEntry, "by" | "action" | "note">;

/** A tag is any text, so it is quoted: one tag's key is then never the start of another's. */
const layerKey = (game: string, scope: Scope): string => `${game}/${JSON.stringify(scopeName(scope))}/`;

export const layerOf = (entry: HistoryEntry): Layer => ({
  ...scopeOf(entry),
  values: entry.values,
  version: entry.version,
});

/** Every layer, in memory and on disk, and the history of their changes. */
export class LayerStore {
  /** Each layer with the entry that last set it, by game and `scopeName`. */
  readonly #games = new Map<string, Map<string, { layer: Layer; entry: HistoryEntry }>>();
  readonly #lastNumbers = new Map<string, number>();
  readonly #current: Table<{ game: string; entry: HistoryEntry }>;
  readonly #versions: Table<HistoryEntry>;
  readonly #history: Table<HistoryEntry>;
  readonly #numbers: Table<number>;

  private constructor(store: Store) {
    this.#current = store.table("config-layers");
    this.#versions = store.table("config-versions");
    this.#history = store.table("config-history");
    this.#numbers = store.table("config-numbers");
  }

  static async load(store: Store): Promise<LayerStore> {
    const layers = new LayerStore(store);
    for (const [, { game, entry }] of await layers.#current.list()) layers.#keep(game, entry);
    for (const [game, last] of await layers.#numbers.list()) layers.#lastNumbers.set(game, last);
    return layers;
  }

  games(): string[] {
    return [...this.#games.keys()];
  }

  list(game: string): Layer[] {
    return [...(this.#games.get(game)?.values() ?? [])].map(({ layer }) => layer);
  }

  get(game: string, scope: Scope): Layer {
    return this.find(game, scope)?.layer ?? emptyLayer(scope);
  }

  /** Undefined for a layer that was never set. */
  find(game: string, scope: Scope): { layer: Layer; entry: HistoryEntry } | undefined {
    return this.#games.get(game)?.get(scopeName(scope));
  }

  set(game: string, scope: Scope, values: JsonObject, author: Author): HistoryEntry {
    const { values: before, version } = this.get(game, scope);
    const entry = this.note(game, { ...scopeOf(scope), values, version: version + 1 }, before, author);
    this.#keep(game, entry);
    this.#current.put(layerKey(game, scope), { game, entry });
    this.#versions.put(layerKey(game, scope) + sortable(entry.version), entry);
    return entry;
  }

  /** Adds to the game's history without changing a layer. */
  note(game: string, layer: Layer, before: JsonObject, author: Author): HistoryEntry {
    const entry = { ...layer, ...author, before, number: (this.#lastNumbers.get(game) ?? 0) + 1, time: Date.now() };
    this.#lastNumbers.set(game, entry.number);
    this.#numbers.put(game, entry.number);
    this.#history.put(`${game}/${sortable(entry.number)}`, entry);
    return entry;
  }

  version(game: string, scope: Scope, version: number): Promise<HistoryEntry | undefined> {
    return this.#versions.get(layerKey(game, scope) + sortable(version));
  }

  /** Newest first: of the whole game, or of one tag's or device's layer. */
  async history(game: string, scope: Scope, limit: number): Promise<HistoryEntry[]> {
    const whole = scope.tag === undefined && scope.device === undefined;
    const [table, prefix] = whole ? [this.#history, `${game}/`] : [this.#versions, layerKey(game, scope)];
    return (await table.list({ prefix, reverse: true, limit })).map(([, entry]) => entry);
  }

  #keep(game: string, entry: HistoryEntry): void {
    this.#games.set(game, (this.#games.get(game) ?? new Map()).set(scopeName(entry), { layer: layerOf(entry), entry }));
  }
}
