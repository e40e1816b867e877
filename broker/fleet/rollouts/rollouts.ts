import { randomUUID } from "node:crypto";
import { ApiError } from "../../../shared/api/endpoint.ts";
import type { Rollout, RolloutRequest } from "../../../shared/api/rollouts.ts";
import { scopeOf } from "../../../shared/config/layers.ts";
import type { Table } from "../../store/store.ts";
import { checkWrites } from "../config/changes.ts";
import type { FleetConfig } from "../config/fleet-config.ts";
import { sortable } from "../sortable.ts";
import { judge } from "./judge.ts";
import { RunningRollout, type SavedRollout } from "./running-rollout.ts";

const LOOK_PERIOD_MS = 1000;
const MAX_LISTED = 20;
const CONSOLE = "the console";

/** Starts, watches and ends staged rollouts. A game has one at a time, so that a harm has one cause. */
export class Rollouts {
  readonly #running = new Map<string, RunningRollout>();
  readonly #table: Table<SavedRollout>;
  readonly #ended: Table<Rollout>;
  readonly #config: FleetConfig;
  readonly #timer = setInterval(() => this.#lookAtAll(), LOOK_PERIOD_MS);

  private constructor(config: FleetConfig) {
    this.#config = config;
    this.#table = config.core.store.table("rollouts-running");
    this.#ended = config.core.store.table("rollouts-ended");
    config.core.recorder.onRecord(({ reading }) => reading && this.#running.get(reading.key.game)?.take(reading));
  }

  static async load(config: FleetConfig): Promise<Rollouts> {
    const rollouts = new Rollouts(config);
    for (const [, saved] of await rollouts.#table.list())
      rollouts.#run({ ...saved, rollout: { ...saved.rollout, watchedSince: Date.now() } });
    return rollouts;
  }

  async list(game: string): Promise<Rollout[]> {
    const running = this.#running.get(game)?.saved.rollout;
    const ended = await this.#ended.list({ prefix: `${game}/`, reverse: true, limit: MAX_LISTED });
    return [...(running ? [running] : []), ...ended.map(([, rollout]) => rollout)];
  }

  async start(game: string, { baseVersion, ...plan }: RolloutRequest, by: string): Promise<Rollout> {
    const { layers, resolver } = this.#config;
    const earlierP95sMs = await this.#currentP95sMs(game);
    if (this.#running.has(game)) throw new ApiError(409, `${game} has a rollout running. Finish or abort it first.`);
    checkWrites(this.#config, game, [{ ...scopeOf(plan), values: plan.values, baseVersion }]);
    const layer = layers.get(game, plan);
    const change = { ...plan, before: layer.values };
    if (!resolver.devicesUnder(game, [plan]).some((key) => resolver.affects(key, change))) {
      throw new ApiError(
        422,
        "The change alters no device's config, so there is nothing to watch. Check its keys, or set it directly.",
      );
    }

    const author = { by, action: "rollout started", note: plan.note } as const;
    const { number, time } = layers.note(game, { ...layer, values: plan.values }, layer.values, author);
    const stages = [...new Set([...plan.stages, 100])];
    const start = { state: "running", stage: 0, startedAt: time, watchedSince: time } as const;
    const rollout = { ...change, ...start, stages, game, number, by };
    return this.#beginStage(this.#run({ rollout, seed: randomUUID(), line: 0, earlierP95sMs }), 0);
  }

  advance(game: string, by: string): Promise<Rollout> {
    const running = this.#runningOf(game);
    const { stage, stages } = running.saved.rollout;
    return stage + 1 < stages.length ? this.#beginStage(running, stage + 1) : this.#end(running, by);
  }

  abort(game: string, by: string): Promise<Rollout> {
    return this.#end(this.#runningOf(game), by, `Aborted by ${by}.`);
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #currentP95sMs(game: string): Promise<SavedRollout["earlierP95sMs"]> {
    const { devices, store } = this.#config.core;
    const keys = devices.list(game).map(({ device, clock }) => ({ game, device, session: clock.session }));
    return (await store.sessionsByKey(keys)).flatMap((session) =>
      session?.p95Ms ? [[session.device, session.p95Ms]] : [],
    );
  }

  #runningOf(game: string): RunningRollout {
    const running = this.#running.get(game);
    if (!running) throw new ApiError(409, `${game} has no rollout running. Its list shows how the last one ended.`);
    return running;
  }

  #run(saved: SavedRollout): RunningRollout {
    const running = new RunningRollout(this.#config, saved);
    this.#running.set(saved.rollout.game, running);
    this.#config.resolver.trials.set(saved.rollout.game, running);
    return running;
  }

  #lookAtAll(): void {
    for (const [game, running] of this.#running) {
      const { rollout } = running.saved;
      const due = !rollout.manual && Date.now() - rollout.watchedSince >= rollout.holdMs;
      const { health, harm, waiting, caveat } = judge(running.members(), due);
      // A stage's time counts only once there is something to watch.
      const watchedSince = waiting ? Date.now() : rollout.watchedSince;
      running.saved.rollout = { ...rollout, health, watchedSince, reason: waiting ?? caveat };
      this.#config.core.changed("rollouts");
      if (harm) void this.#end(running, CONSOLE, harm);
      else if (due && !waiting) void this.advance(game, CONSOLE);
    }
  }

  #beginStage(running: RunningRollout, stage: number): Promise<Rollout> {
    running.beginStage(stage);
    this.#table.put(running.saved.rollout.game, { ...running.saved });
    return this.#publish(running);
  }

  /** With a `harm` the change is undone; without one it becomes the layer. */
  #end(running: RunningRollout, by: string, harm?: string): Promise<Rollout> {
    const { core, layers, resolver } = this.#config;
    const { game, number, values, note } = running.saved.rollout;
    this.#running.delete(game);
    resolver.trials.delete(game);
    if (harm) layers.note(game, layers.get(game, running.scope), values, { by, action: "rollout undone", note: harm });
    else layers.set(game, running.scope, values, { by, action: "rollout done", note });
    if (harm && by === CONSOLE) core.problems.report(`Rollout of ${game}`, `Rolled back. ${harm}`);
    running.saved.rollout = { ...running.saved.rollout, state: harm ? "rolledBack" : "done", reason: harm };
    this.#table.delete(game);
    this.#ended.put(`${game}/${sortable(number)}`, running.saved.rollout);
    return this.#publish(running);
  }

  async #publish(running: RunningRollout): Promise<Rollout> {
    const { core, convergence } = this.#config;
    const { rollout } = running.saved;
    core.changed("rollouts");
    await Promise.all([convergence.update(running.devices()), core.store.committed()]);
    return rollout;
  }
}
