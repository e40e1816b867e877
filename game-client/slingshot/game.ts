import { connect } from "playtwin/sdk";
import { z } from "zod";
import type { DeviceOptions } from "../engine/connection.ts";
import { Loop, type System } from "../engine/loop.ts";
import { newSeed } from "../engine/random.ts";
import { Stall } from "../engine/stall.ts";
import { Computer } from "./computer.ts";
import { Match } from "./match.ts";
import type { Planner } from "./planner.ts";
import type { Block } from "./rules/arena.ts";
import { newRun } from "./rules/run.ts";
import { type Config, configSchema, type Run, type Save, tuningSchema } from "./rules/schemas.ts";

const onSchema = z.object({ on: z.boolean().default(true) });

/** The slingshot with its twin, the same in a page and in a bot. `loadPhysics` must have resolved. */
export class Slingshot implements System {
  readonly twin;
  readonly loop: Loop;
  readonly match: Match;
  readonly computer: Computer;
  paused = false;
  #config: Config;
  /** Applies the config that is waiting for the end of the turn. */
  #applyPending?: () => void;

  constructor(deviceOptions: DeviceOptions, planner: Planner, save?: Save) {
    const stall = new Stall(() => this.twin.profiler);
    this.twin = connect({
      ...deviceOptions,
      game: "slingshot",
      config: configSchema,
      onConfig: (config) => this.#receive(config),
      commands: {
        restart: {
          description: "Start a new run",
          args: z.object({ seed: z.int32().optional().describe("The same seed gives the same map and enemies") }),
          run: ({ seed }) => this.restart([], seed),
        },
        pause: {
          description: "Hold the physics, or let it go on",
          args: onSchema,
          run: ({ on }) => {
            this.paused = on;
          },
        },
        step: {
          description: "Pause, and advance by fixed steps of 0.02 s",
          args: z.object({ count: z.int().min(1).max(500).default(1) }),
          run: ({ count }) => {
            this.paused = true;
            this.loop.addSteps(count);
          },
        },
        autoplay: {
          description: "Let the game play itself, or stop that",
          args: onSchema,
          run: ({ on }) => {
            this.computer.autoplay = on;
          },
        },
        stall: stall.command,
      },
    });
    this.#config = this.twin.config;
    this.loop = new Loop(this.twin);
    this.match = new Match(this.twin, () => this.loop.stepT, save?.run ?? this.#newRun([]), save?.session);
    this.match.onTurnEnd = () => this.#applyPending?.();
    this.computer = new Computer(this.match, planner, () => this.restart());
    for (const system of [this, this.match, this.computer, stall]) this.loop.add(system);
  }

  restart(ownArena: Block[] = [], seed?: number): void {
    this.paused = false;
    this.match.start(this.#newRun(ownArena, seed));
  }

  timeScale(): number {
    return this.paused ? 0 : this.#config.timeScale;
  }

  #newRun(ownArena: Block[], seed = newSeed()): Run {
    return newRun(seed, this.#config.floors, tuningSchema.parse(this.#config), ownArena);
  }

  #changesRules(config: Config): boolean {
    return JSON.stringify(tuningSchema.parse(config)) !== JSON.stringify(this.match.run.tuning);
  }

  /** The SDK reports a config as pending until the promise resolves. */
  #receive(config: Config): Promise<void> | undefined {
    if (!this.match.shooting || !this.#changesRules(config)) return void this.#apply(config);
    return new Promise((resolve) => {
      this.#applyPending = () => resolve(this.#apply(config));
    });
  }

  #apply(config: Config): void {
    this.#applyPending = undefined;
    this.#config = config;
    this.loop.frameCap = config.frameCap;
    const { path, floors, ownArena } = this.match.run;
    if (path.length === 0 && floors !== config.floors) this.restart(ownArena);
    else if (this.#changesRules(config)) this.match.tune(tuningSchema.parse(config));
  }
}
