import { DOUBLE, type DuckDBConnection, LIST, listValue, VARCHAR } from "@duckdb/node-api";
import { groupBy } from "../../shared/protocol/group-by.ts";
import type { Remote } from "../rpc/protocol.ts";
import type { Position } from "../source-maps/protocol.ts";
import type { TablesMapFunctions, Traced } from "../source-maps/source-maps.ts";
import { errorIn, groupOf } from "./grouping.ts";
import { mappedFrame, placeIn } from "./mapped-stack.ts";

// This runs in the tables' process. The indexer groups an error by its stack as it ran, and this then groups it by its
// source. The errors of one build and variant go together, and each row notes which maps it has been through.

const PAGE_VARIANTS = 500;

const OUTDATED = `
  SELECT game, build, variant, stamp, max(id)::DOUBLE AS id
  FROM stored.errors JOIN stored.sessions USING (sid)
    LEFT JOIN (SELECT unnest($1) AS game, unnest($2) AS build, unnest($3) AS stamp) USING (game, build)
  WHERE variant IS NOT NULL AND maps IS DISTINCT FROM stamp GROUP BY ALL ORDER BY id`;

const EVENTS = `SELECT id::DOUBLE, name, data::VARCHAR FROM stored.events
  WHERE id BETWEEN $1::BIGINT AND $2::BIGINT AND id IN (SELECT unnest($3)::BIGINT)`;

const COLUMNS = {
  game: VARCHAR,
  build: VARCHAR,
  variant: DOUBLE,
  stamp: DOUBLE,
  id: VARCHAR,
  place: VARCHAR,
  unmapped: VARCHAR,
};
const REGROUP = `
  UPDATE stored.errors SET error_group = fresh.id, place = fresh.place, unmapped_group = fresh.unmapped, maps = fresh.stamp
  FROM (SELECT ${Object.keys(COLUMNS).map((name, i) => `unnest($${i + 1}) AS ${name}`)}) fresh, stored.sessions
  WHERE errors.sid = sessions.sid AND sessions.game = fresh.game AND sessions.build IS NOT DISTINCT FROM fresh.build
    AND errors.variant = fresh.variant AND errors.maps IS DISTINCT FROM fresh.stamp`;

interface Variant {
  game: string;
  build: string | null;
  variant: number;
  /** Of its build's maps, if it has any. */
  stamp: number | null;
  /** Of one of its events. */
  id: number;
}

type Regrouped = Record<keyof typeof COLUMNS, string | number | null>;

/** Keeps the errors' groups in step with the source maps, whichever came first. */
export class Regrouper {
  readonly #connection: DuckDBConnection;
  readonly #source: Remote<TablesMapFunctions>;
  #version?: number;
  #stamps: [game: string, build: string, stamp: number][] = [];
  /** What the tables and the maps were when they last agreed. */
  #settled?: string;

  constructor(connection: DuckDBConnection, source: Remote<TablesMapFunctions>) {
    this.#connection = connection;
    this.#source = source;
  }

  async update(): Promise<void> {
    const changed = await this.#source.call("mappedBuilds", this.#version);
    if (changed) [this.#version, this.#stamps] = [changed.version, changed.stamps];
    // While there are no maps, new rows are right as they are.
    const progress = this.#stamps.length > 0 ? await this.#connection.runAndReadAll("FROM stored.progress") : undefined;
    const state = JSON.stringify([this.#version, progress?.getRows()]);
    if (state === this.#settled) return;
    const stamps = [0, 1, 2].map((column) => listValue(this.#stamps.map((row) => row[column] ?? null)));
    const found = await this.#connection.runAndReadAll(OUTDATED, stamps, [LIST(VARCHAR), LIST(VARCHAR), LIST(DOUBLE)]);
    const outdated = found.getRowObjects() as unknown as Variant[];
    for (let at = 0; at < outdated.length; at += PAGE_VARIANTS) {
      const rows = await this.#regrouped(outdated.slice(at, at + PAGE_VARIANTS));
      // The maps' process has ended. Queries go on without it, and the next one tries again.
      if (!rows) return;
      const columns = Object.keys(COLUMNS).map((name) => listValue(rows.map((row) => row[name as keyof Regrouped])));
      await this.#connection.run(
        REGROUP,
        columns,
        Object.values(COLUMNS).map((type) => LIST(type)),
      );
    }
    this.#settled = state;
  }

  async #regrouped(variants: Variant[]): Promise<Regrouped[] | undefined> {
    const ids = variants.map(({ id }) => id);
    const given = [ids[0] ?? 0, ids.at(-1) ?? 0, listValue(ids)];
    const found = await this.#connection.runAndReadAll(EVENTS, given, [DOUBLE, DOUBLE, LIST(DOUBLE)]);
    const events = new Map(
      (found.getRows() as [number, string, string][]).map(([id, name, data]) => [id, { name, data: JSON.parse(data) }]),
    );
    const rows: Regrouped[] = [];
    for (const some of groupBy(variants, ({ game, build }) => `${game}/${build}`).values()) {
      const stacks = some.map(({ id }) => errorIn(events.get(id)?.data).stack.frames);
      const traced = await this.#trace(some[0] as Variant, stacks.flat());
      if (!traced) return undefined;
      for (const [i, variant] of some.entries()) {
        const event = events.get(variant.id) ?? { name: "" };
        const frames = stacks[i]?.map((frame) => mappedFrame(frame, traced.get(placeIn(frame))));
        const [{ id, place = null }, unmapped] = [groupOf(event, frames), groupOf(event).id];
        rows.push({ ...variant, id, place, unmapped: unmapped === id ? null : unmapped });
      }
    }
    return rows;
  }

  async #trace({ game, build, stamp }: Variant, frames: Position[]): Promise<Map<string, Traced> | undefined> {
    if (build === null || stamp === null) return new Map();
    const distinct = new Map(frames.map((frame) => [placeIn(frame), frame]));
    try {
      const traced = await this.#source.call("originals", { game, build }, [...distinct.values()]);
      return new Map([...distinct.keys()].map((key, i) => [key, traced[i]]));
    } catch {
      return undefined;
    }
  }
}
