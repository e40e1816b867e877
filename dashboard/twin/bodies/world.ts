import { type Color, Group, type Raycaster } from "three";
import type { Scene, Shape } from "../../../shared/protocol/kinds/scene.ts";
import type { BodyFrame } from "../../../shared/protocol/physics/body-frame.ts";
import { cssColor } from "../css-color.ts";
import { restingPose } from "../pose.ts";
import {
  blendPose,
  colorOf,
  FIXTURE_COLOR,
  fixturePose,
  type Moment,
  reachOf,
  readPose,
  shapeFinder,
  slotOf,
} from "./poses.ts";
import { Solids } from "./solids.ts";
import type { DrawnBody } from "./traces.ts";

/** So that the walls of a 3D world do not hide what is inside them. */
const WALL_OPACITY = 0.4;

interface Look {
  shape: Shape;
  color: Color;
  reach: number;
}

const lookOf = (shape: Shape): Look => ({ shape, color: cssColor(colorOf(shape)), reach: reachOf(shape) });

/** A scene's fixtures and a moment's bodies, in the game's own coordinates. */
export class World {
  /** Mirrored in Z for a left-handed game, which converts positions and rotations alike. */
  readonly group = new Group();
  /** The bodies that are there in this frame. */
  bodies: DrawnBody[] = [];
  readonly #solids = new Solids();
  readonly #fixtures = new Solids();
  readonly #pool: DrawnBody[] = [];
  #find = shapeFinder(undefined);
  #looks?: { roster: BodyFrame["roster"]; bySlot: Look[] };

  constructor() {
    this.group.add(this.#solids.group, this.#fixtures.group);
  }

  setScene(scene: Scene | undefined, flat: boolean): void {
    this.#find = shapeFinder(scene);
    this.#looks = undefined;
    this.group.scale.z = scene?.handedness === "left" ? -1 : 1;
    this.#fixtures.clear();
    for (const [index, fixture] of scene?.fixtures?.entries() ?? []) {
      const shape = this.#find(fixture.shape);
      this.#fixtures.add(shape, fixturePose(fixture), cssColor(shape.color ?? FIXTURE_COLOR), index);
    }
    this.#fixtures.setOpacity(flat ? 1 : WALL_OPACITY);
    this.#fixtures.commit();
  }

  show(moment: Moment | undefined): void {
    this.#solids.clear();
    this.bodies = this.#pool.slice(0, moment ? this.#addBodies(moment) : 0);
    this.#solids.commit();
  }

  /** The slot of the body that a ray meets first. */
  slotOn(ray: Raycaster): number | undefined {
    return this.#solids.ownerOn(ray);
  }

  dispose(): void {
    this.#solids.dispose();
    this.#fixtures.dispose();
  }

  #addBodies({ step, next, share }: Moment): number {
    const { roster } = step;
    if (this.#looks?.roster !== roster) {
      const looks = new Map(
        [...new Set(roster.map((body) => body.shape))].map((name) => [name, lookOf(this.#find(name))]),
      );
      this.#looks = { roster, bySlot: roster.flatMap((body) => looks.get(body.shape) ?? []) };
    }
    const nextPose = restingPose();
    let count = 0;
    for (let slot = 0; slot < roster.length; slot++) {
      const look = this.#looks.bySlot[slot];
      if (!look) continue;
      const body = this.#pool[count] ?? { ...restingPose(), ...look, slot };
      if (!readPose(step, slot, body)) continue;
      if (next && readPose(next, slotOf(next, roster[slot]?.id ?? "", slot), nextPose))
        blendPose(body, nextPose, share);
      body.slot = slot;
      body.shape = look.shape;
      body.color = look.color;
      body.reach = look.reach;
      this.#solids.add(look.shape, body, look.color, slot);
      this.#pool[count++] = body;
    }
    return count;
  }
}
