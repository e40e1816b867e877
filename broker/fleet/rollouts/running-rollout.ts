import type { Rollout } from "../../../shared/api/rollouts.ts";
import { type Scope, scopeOf } from "../../../shared/config/layers.ts";
import type { JsonObject } from "../../../shared/protocol/fields.ts";
import type { DeviceKey } from "../../../shared/protocol/topics.ts";
import type { Reading } from "../../store/store.ts";
import type { FleetConfig } from "../config/fleet-config.ts";
import type { Trial } from "../config/resolver.ts";
import { lineFor, placeOf } from "./cohort.ts";
import { Evidence, type Member } from "./evidence.ts";

export interface SavedRollout {
  rollout: Rollout;
  seed: string;
  /** Devices whose place is below it have the change. It only rises. */
  line: number;
  /** Each device's p95 frame time when the rollout began. */
  earlierP95sMs: [device: string, ms: number][];
}

/** Which devices a rollout has changed, and what has been seen of them in this stage. */
export class RunningRollout implements Trial {
  readonly saved: SavedRollout;
  readonly scope: Scope;
  readonly values: JsonObject;
  /** It is not stored: after a restart the stage is watched again from its start. */
  #evidence = new Evidence();
  readonly #places = new Map<string, number>();
  readonly #earlierP95sMs: Map<string, number>;
  readonly #config: FleetConfig;

  constructor(config: FleetConfig, saved: SavedRollout) {
    this.#config = config;
    this.saved = saved;
    this.scope = scopeOf(saved.rollout);
    this.values = saved.rollout.values;
    this.#earlierP95sMs = new Map(saved.earlierP95sMs);
  }

  includes(device: string): boolean {
    return this.#placeOf(device) < this.saved.line;
  }

  devices(): DeviceKey[] {
    return this.#config.resolver.devicesUnder(this.saved.rollout.game, [this.scope]);
  }

  beginStage(stage: number): void {
    const { rollout, line } = this.saved;
    const affected = this.#affected();
    const online = affected.filter((key) => this.#config.core.devices.presence(key) === "live");
    const places = (online.length > 0 ? online : affected).map(({ device }) => this.#placeOf(device));
    this.saved.line = Math.max(line, lineFor(rollout.stages[stage] ?? 100, places));
    this.#evidence = new Evidence();
    this.saved.rollout = { ...rollout, stage, watchedSince: Date.now(), health: undefined, reason: undefined };
  }

  take(reading: Reading): void {
    const { core, convergence, resolver } = this.#config;
    const device = core.devices.get(reading.key);
    if (!device) return;
    this.#evidence.take(device, reading, () => {
      if (!resolver.affects(device, this.saved.rollout)) return undefined;
      if (!this.includes(device.device)) return "others";
      return convergence.status(device).state === "applied" ? "changed" : undefined;
    });
  }

  members(): Member[] {
    return this.#affected().map((key) => {
      const { state, reason, online } = this.#config.convergence.status(key);
      const observed = this.#evidence.of(key.device);
      return {
        ...observed,
        device: key.device,
        heard: observed.heard || online,
        changed: this.includes(key.device),
        applied: state === "applied",
        rejection: state === "rejected" ? reason : undefined,
        earlierP95Ms: this.#earlierP95sMs.get(key.device),
      };
    });
  }

  #placeOf(device: string): number {
    const place = this.#places.get(device) ?? placeOf(this.saved.seed, device);
    this.#places.set(device, place);
    return place;
  }

  /** Only these are compared, so that the two groups differ by chance and by nothing else. */
  #affected(): DeviceKey[] {
    return this.devices().filter((key) => this.#config.resolver.affects(key, this.saved.rollout));
  }
}
