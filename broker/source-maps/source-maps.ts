import { setImmediate } from "node:timers/promises";
import { ApiError } from "../../shared/api/endpoint.ts";
import type { CodeFunction } from "../../shared/kinds/profile/code-run.ts";
import { groupBy } from "../../shared/protocol/group-by.ts";
import type { Core } from "../feature.ts";
import { type BuildKey, type HeldMap, HeldMaps } from "./held-maps.ts";
import { MapReader } from "./map-reader.ts";
import { matchScript } from "./match-script.ts";
import type { Original, Position, Purpose } from "./protocol.ts";

type Surroundings = Pick<Core, "store" | "problems" | "log">;

/** What is said of a position: nothing if its script has no map. */
export type Traced = Original | undefined;

/** What the tables' process asks, to group errors. */
export interface TablesMapFunctions {
  /** Gives nothing if no map has changed since that version. */
  mappedBuilds(known?: number): { version: number; stamps: ReturnType<HeldMaps["stamps"]> } | undefined;
  originals(key: BuildKey, positions: Position[]): Promise<Traced[]>;
}

export const tablesMapFunctions = (maps: SourceMaps): TablesMapFunctions => ({
  mappedBuilds: (known) =>
    known === maps.held.version ? undefined : { version: maps.held.version, stamps: maps.held.stamps() },
  originals: (key, positions) => maps.trace(key, positions, "group"),
});

/** The builds' source maps. No map is parsed on this thread. */
export class SourceMaps {
  readonly held: HeldMaps;
  readonly #core: Surroundings;
  readonly #reader: MapReader;
  #lastChange: Promise<unknown> = Promise.resolve();

  private constructor(core: Surroundings, held: HeldMaps) {
    this.#core = core;
    this.held = held;
    this.#reader = new MapReader(core.log, (hash) => held.parts(hash));
  }

  static async load(core: Surroundings): Promise<SourceMaps> {
    return new SourceMaps(core, await HeldMaps.load(core.store));
  }

  /** Resolves to the map, and to those that were removed to make room for it. */
  async put(
    script: BuildKey & { file: string },
    body: AsyncIterable<Uint8Array>,
    signal: AbortSignal,
  ): Promise<[HeldMap, removed: HeldMap[]]> {
    const [checked, parts] = await this.#reader.check(body, signal);
    const map = { ...script, ...checked, uploadedAt: Date.now() };
    return this.#change(async () => {
      const removed = await this.held.toMakeRoomFor(map);
      for (const old of removed) this.held.remove(old);
      this.held.put(map, parts);
      return [map, removed];
    });
  }

  /** Resolves to how many there were. */
  remove(key: BuildKey, file?: string): Promise<number> {
    return this.#change(async () => {
      const maps = [...this.held.of(key).values()].filter((map) => file === undefined || map.file === file);
      for (const map of maps) this.held.remove(map);
      return maps.length;
    });
  }

  /** In the order of the positions. A map that cannot be read is listed under problems, and counts as absent. */
  async trace(key: BuildKey, positions: readonly Position[], purpose: Purpose): Promise<Traced[]> {
    const maps = this.held.of(key);
    const traced: Traced[] = positions.map(() => undefined);
    if (maps.size === 0) return traced;
    for (const [address, some] of groupBy([...positions.entries()], ([, { file }]) => file)) {
      // A device can send any number of addresses, so other work gets a turn before each is matched.
      await setImmediate();
      const map = address && maps.get(matchScript(address, maps.keys()) ?? "");
      if (!map) continue;
      const asked = some.map(([, { line, column, offset }]) => ({ line, column, offset }));
      const found = await this.#reader.trace(map.hash, asked, purpose).catch((error: Error) => this.#lose(map, error));
      for (const [i, [at]] of some.entries()) traced[at] = found[i];
    }
    return traced;
  }

  /** Sampled functions as the source has them. */
  async functions(key: BuildKey, ran: readonly CodeFunction[]): Promise<CodeFunction[]> {
    const traced = await this.trace(key, ran, "samples");
    return ran.map((one, i) => {
      const original = traced[i];
      // Position 0 stands for the script's top level. A function may begin there too, so the map would give a wrong
      // name.
      const isTopLevel = one.offset === 0 || (one.line === 1 && one.column === 1);
      if (!original || isTopLevel) return one;
      return { name: original.function ?? one.name, file: original.file, line: original.line, column: original.column };
    });
  }

  close(): void {
    this.#reader.close();
  }

  #lose({ game, build, file }: HeldMap, error: Error): [] {
    if (error instanceof ApiError && error.status === 503) throw error;
    const what = `The map of ${file} in build ${build} of ${game} cannot be read`;
    this.#core.problems.report("source maps", `${what}: ${error.message} Upload it again.`);
    return [];
  }

  /** Runs changes one at a time, because each depends on which maps are stored. */
  async #change<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#lastChange.then(work);
    this.#lastChange = done.catch(() => {});
    const answer = await done;
    await this.#core.store.committed();
    return answer;
  }
}
