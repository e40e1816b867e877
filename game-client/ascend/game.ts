import { connect } from "playtwin/sdk";
import { z } from "zod";
import { type DeviceOptions, frameCapSchema } from "../engine/connection.ts";
import { Loop, type System } from "../engine/loop.ts";
import { Stall } from "../engine/stall.ts";
import { Autopilot } from "./autopilot.ts";
import { Climb, REACH } from "./climb.ts";
import { markerColor, View } from "./view/view.ts";

const configSchema = z.object({
  ceilingAngle: z.number().min(0).max(45).default(18).describe("The steepest ceiling to ascend through, in degrees"),
  walkSpeed: z.number().min(1).max(10).default(4).describe("In metres a second"),
  frameCap: frameCapSchema,
});
const coordinate = z.number().min(-50).max(50);

/** Ascend with its twin, the same in a page and in a bot. Whoever runs it adds a system that draws `view`. */
export class Ascend implements System {
  readonly twin;
  readonly loop: Loop;
  readonly climb: Climb;
  readonly view: View;
  gems = 0;
  #ascents = 0;
  #autopilot?: Autopilot;

  constructor(deviceOptions: DeviceOptions) {
    const stall = new Stall(() => this.twin.profiler);
    this.twin = connect({
      ...deviceOptions,
      game: "ascend",
      config: configSchema,
      onConfig: (config) => {
        this.climb.tuning = config;
        this.loop.frameCap = config.frameCap;
      },
      commands: {
        restart: { description: "Put the player, the crates and the gems back", run: () => this.restart() },
        ascend: { description: "Rise through the ceiling", run: () => this.ascend() },
        teleport: {
          description: "Stand the player on a spot",
          args: z.object({ x: coordinate, y: coordinate, z: coordinate }),
          run: ({ x, y, z }) => this.climb.place([x, y, z]),
        },
        autoplay: {
          description: "Let the game play itself, or stop that",
          args: z.object({ on: z.boolean().default(true) }),
          run: ({ on }) => this.autoplay(on),
        },
        stall: stall.command,
      },
    });
    this.climb = new Climb(this.twin.config);
    this.view = new View(this.climb);
    this.loop = new Loop(this.twin);
    for (const system of [this, this.view, stall]) this.loop.add(system);
    this.twin.mirrorThree(this.view.scene);
    this.twin.mirrorRapier(this.climb.world);
  }

  get won(): boolean {
    return this.gems === this.climb.taken.length;
  }

  restart(): void {
    this.climb.restart();
    this.gems = this.#ascents = 0;
    this.#autopilot &&= new Autopilot();
  }

  ascend(): { rising: boolean; reason?: string } {
    const reason = this.climb.ascend();
    if (!reason) this.#ascents++;
    const { ceiling, position } = this.climb;
    this.twin.event(reason ? "refused" : "ascended", { reason, degrees: ceiling?.degrees, position });
    return { rising: !reason, reason };
  }

  /** Its route begins at the start, so turning it on restarts the game. */
  autoplay(on: boolean): void {
    this.#autopilot = on ? new Autopilot() : undefined;
    this.climb.stick.set(0, 0, 0);
    if (on) this.restart();
  }

  fixedUpdate(): void {
    if (this.#autopilot?.steer(this.climb, () => this.ascend()) === false) this.restart();
  }

  physics(): void {
    this.climb.step();
  }

  afterPhysics(): void {
    const { taken, position, fellFrom } = this.climb;
    if (fellFrom) this.twin.event("fell", { gems: this.gems, position: fellFrom });
    const gems = taken.filter(Boolean).length;
    if (gems === this.gems) return;
    this.gems = gems;
    this.twin.event(this.won ? "won" : "gem", { gems, ascents: this.#ascents, position });
  }

  lateUpdate(): void {
    const { position, ceiling, state } = this.climb;
    this.twin.watch({ gems: this.gems, ascents: this.#ascents, ceiling: ceiling?.verdict ?? "none" });
    if (state === "rising") return;
    const color = markerColor(ceiling);
    this.twin.draw.ray(position, { x: 0, y: ceiling ? ceiling.point.y - position.y : REACH, z: 0 }, color);
    if (!ceiling) return;
    this.twin.draw.ray(ceiling.point, ceiling.normal, "#ffd23f");
    this.twin.draw.text(ceiling.point, `${ceiling.degrees.toFixed(0)}°`, color);
  }
}
