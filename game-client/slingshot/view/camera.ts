import { Vector3 } from "three";
import type { Stage } from "../../engine/draw/stage.ts";
import { reducedMotion } from "../../engine/page/dom.ts";
import { Actor, type Tweens } from "../../engine/tweens.ts";
import { ARENA } from "../rules/arena.ts";
import type { Vector } from "../rules/turn.ts";

const MARGIN = 0.8;
/** How much more of the world a full pull shows, and how quickly the camera follows the pull. */
const PULL_BACK = { share: 0.14, ms: 120 };
const MAX_SHAKE = 0.3;

/** Keeps the arena on the screen. A portrait screen gets it turned, with the player's end at the bottom. */
export class Camera {
  /** Radians. What is drawn at this angle stands upright on the screen. */
  roll = 0;
  readonly #stage: Stage;
  readonly #tweens: Tweens;
  readonly #rig = new Actor();
  readonly #point = new Vector3();
  #pulled = 0;

  constructor(stage: Stage, tweens: Tweens) {
    this.#stage = stage;
    this.#tweens = tweens;
  }

  shake(damage: number): void {
    const reach = Math.min(MAX_SHAKE, 0.04 + damage / 120);
    this.#tweens.shake(this.#rig, reach, reach);
  }

  /** Leans in on a point for a moment. */
  visit({ x, y }: Vector): void {
    if (reducedMotion()) return;
    const rig = this.#rig;
    this.#tweens.scale(rig, 1.25, 240, "snappy");
    this.#tweens.move(rig, x * 0.35, y * 0.35, 240).onComplete(() => {
      this.#tweens.scale(rig, 1, 520, "smooth");
      this.#tweens.move(rig, 0, 0, 520, "smooth");
    });
  }

  /** `power` is that of the player's pull. */
  follow(frameMs: number, power: number): void {
    const stage = this.#stage;
    const rig = this.#rig;
    this.#pulled += ((reducedMotion() ? 0 : power) - this.#pulled) * (1 - Math.exp(-frameMs / PULL_BACK.ms));
    const reach = (1 + PULL_BACK.share * this.#pulled) / rig.scale;
    const long = (ARENA.width + MARGIN) * reach;
    const short = (ARENA.height + MARGIN) * reach;
    const portrait = stage.heightPx > stage.widthPx;
    this.roll = portrait ? -Math.PI / 2 : 0;
    stage.fit(portrait ? short : long, portrait ? long : short);
    stage.camera.position.set(rig.x + rig.shakeX, rig.y + rig.shakeY, 0);
    stage.camera.rotation.z = this.roll;
    stage.camera.updateMatrixWorld();
  }

  get metresPerPx(): number {
    return (this.#stage.camera.right * 2) / this.#stage.widthPx;
  }

  /** From CSS pixels of the stage. */
  toWorld(leftPx: number, topPx: number): Vector {
    const { widthPx, heightPx, camera } = this.#stage;
    const { x, y } = this.#point.set((leftPx / widthPx) * 2 - 1, 1 - (topPx / heightPx) * 2, 0).unproject(camera);
    return { x, y };
  }

  toStage({ x, y }: Vector): { leftPx: number; topPx: number } {
    const { widthPx, heightPx, camera } = this.#stage;
    const point = this.#point.set(x, y, 0).project(camera);
    return { leftPx: ((point.x + 1) / 2) * widthPx, topPx: ((1 - point.y) / 2) * heightPx };
  }
}
