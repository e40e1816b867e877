import { type Box3, type Camera, Raycaster, Vector2, Vector3 } from "three";
import type { Scene } from "../../../shared/kinds/scene.ts";
import { hasDepth } from "../../../shared/world/depth.ts";
import { Orbit } from "../orbit.ts";
import { extentOf } from "./extent.ts";
import type { World } from "./world.ts";

export type FreeView = "orbit" | "top";

/** If the player's camera looks at nothing, the free one orbits a point this many metres ahead. */
const DEFAULT_DEPTH = 10;

/** The free camera of a world. It frames the world until the user moves it, and from then on stays where it is put. */
export class Viewpoint {
  readonly orbit: Orbit;
  isFlat = false;
  extent?: Box3;
  view: FreeView = "orbit";
  readonly #world: World;
  #framed?: { scene?: Scene; fixtures: string; hadBodies: boolean; wanted?: FreeView; assets: number };

  constructor(world: World, canvas: HTMLCanvasElement, onChange: () => void) {
    this.#world = world;
    this.orbit = new Orbit(canvas, onChange);
  }

  /** Frames the world again at the next `update`, wherever the user has put the camera. */
  reset(): void {
    this.#framed = undefined;
  }

  /**
   * Call this once the world is drawn. Returns whether it measured the world again. `drawn` is the box around the debug
   * drawing, which is framed if the world has nothing else.
   */
  update(
    scene: Scene | undefined,
    wanted: FreeView | undefined,
    player: Camera | undefined,
    assets: number,
    drawn: Box3,
  ): boolean {
    const world = this.#world;
    const last = this.#framed;
    // A device sends the same scene again when it reconnects.
    const fixtures =
      last && last.scene === scene ? last.fixtures : JSON.stringify([scene?.handedness, scene?.yDown, scene?.fixtures]);
    const hadBodies = world.step.roster.length > 0 || !drawn.isEmpty() || Boolean(last?.hadBodies);
    this.#framed = { scene, fixtures, hadBodies, wanted, assets };
    const isAsked = !last || last.wanted !== wanted;
    if (!isAsked && last.fixtures === fixtures && last.hadBodies === hadBodies && last.assets === assets) return false;
    const screen = world.flat.screenBox();
    this.isFlat = Boolean(screen) || (!world.hasArt && !hasDepth(scene, world.step) && !(drawn.max.z > drawn.min.z));
    this.extent =
      screen ?? (drawn.isEmpty() ? extentOf(world, scene?.unitsPerMetre || 1) : drawn.clone().expandByScalar(1));
    if (!isAsked && this.orbit.isTouched) return true;
    this.view = (screen ? undefined : wanted) ?? (this.isFlat ? "top" : "orbit");
    if (player && world.hasArt && !screen) this.#standBehind(player, scene);
    else this.#frame(this.extent);
    return true;
  }

  /** Starts the free camera from the player's view, as when the user drags that view. */
  takeOver(player: Camera, scene: Scene | undefined): void {
    if (this.#framed) this.#framed.wanted = this.isFlat ? this.view : "orbit";
    const screen = this.#world.flat.screenBox();
    if (screen) this.orbit.fillWith(screen.applyMatrix4(this.#world.root.matrix));
    if (this.isFlat) return;
    const [eye, target] = this.#lineOfSight(player, scene);
    this.view = "orbit";
    this.orbit.stand(eye, target, player, true);
  }

  #lineOfSight(player: Camera, scene: Scene | undefined): [eye: Vector3, target: Vector3] {
    const ray = new Raycaster();
    ray.layers.enableAll();
    ray.setFromCamera(new Vector2(), player);
    this.#world.scene.updateMatrixWorld();
    const usual = DEFAULT_DEPTH * (scene?.unitsPerMetre || 1);
    const distance = this.#world.hitOn(ray)?.distance ?? usual;
    // The distance is capped, so that the camera does not orbit a point on the sky.
    return [
      ray.ray.origin,
      ray.ray.at("isPerspectiveCamera" in player ? Math.min(distance, usual * 10) : distance, new Vector3()),
    ];
  }

  /** Starts near the player's view. Framing everything would fail, since a real scene's sky and ground are huge. */
  #standBehind(player: Camera, scene: Scene | undefined): void {
    const [eye, target] = this.#lineOfSight(player, scene);
    const distance = eye.distanceTo(target);
    const above = new Vector3(0, distance * 2.5, distance / 400).add(target);
    const behind = eye
      .sub(target)
      .multiplyScalar(1.5)
      .add(target)
      .add({ x: 0, y: distance * 0.35, z: 0 });
    this.orbit.stand(this.view === "top" ? above : behind, target, player, false);
  }

  #frame(extent: Box3): void {
    const { isFlat, view } = this;
    const top = isFlat ? new Vector3(0, 0, 1) : new Vector3(0, 1, 0.001);
    const box = extent.clone().applyMatrix4(this.#world.root.matrix);
    this.orbit.frame(box, view === "top" ? top : new Vector3(0.45, isFlat ? 0.3 : 0.6, 1), view === "top");
  }
}
