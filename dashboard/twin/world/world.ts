import {
  Box3,
  Group,
  Matrix4,
  Mesh,
  type Object3D,
  type Raycaster,
  SkinnedMesh,
  Scene as ThreeScene,
  type Vector3,
} from "three";
import { type BodyFrame, toBodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import type { Scene } from "../../../shared/kinds/scene.ts";
import { slotOf } from "../../../shared/world/family.ts";
import { fixtureStepOf } from "../../../shared/world/fixtures.ts";
import { type Between, Placement, Standing } from "../../../shared/world/placement.ts";
import { Art } from "../art/art.ts";
import type { AssetLibrary } from "../art/asset-library.ts";
import { cssColor } from "../css-color.ts";
import { FlatScene } from "../flat/flat-scene.ts";
import { createLights } from "../lights.ts";
import { Drawer } from "./drawer.ts";
import { GameLights } from "./game-lights.ts";
import type { Part } from "./part.ts";
import { type ShapeStyle, Shapes } from "./shapes.ts";
import { boundsAround, standIn } from "./stand-in.ts";

/** Above this many bodies, round shapes get few faces. */
const CROWD = 50;
/** Positions on the GPU are relative to a point on a grid of this size, near what the camera looks at. */
const ORIGIN_GRID = 1024;
const NO_STEP = toBodyFrame({ bodies: [] }, 0);
const NO_PARTS: Part[] = [];

export type WorldStyle = Pick<ShapeStyle, "showsColliders" | "fixtureFinish" | "lineColor">;

/** Any game's world at one moment, as a scene of Three.js. */
export class World {
  readonly scene = new ThreeScene();
  /** The group whose space is the game's own. It is mirrored for a game that is left-handed or has Y down. */
  readonly root = new Group();
  readonly art: Art;
  readonly flat: FlatScene;
  readonly placement = new Placement();
  step: BodyFrame = NO_STEP;
  readonly #shapes: Shapes;
  readonly #bodies = new Drawer();
  readonly #fixtures = new Drawer();
  readonly #fixturePlacement = new Placement();
  readonly #lights: GameLights;
  readonly #defaultLights = new Group().add(...createLights());
  readonly #partsBySlot: Part[][] = [];
  #fixtureStep = NO_STEP;
  #gameScene?: Scene;
  #looped = NO_PARTS;
  #isStale = true;

  /** `onChange` is called when the same moment would look different now, as when an asset has loaded. */
  constructor(library: AssetLibrary, onChange: () => void) {
    const changed = (): void => {
      this.#isStale = true;
      onChange();
    };
    this.art = new Art(library, changed);
    this.flat = new FlatScene(this.art);
    this.#shapes = new Shapes(this.art);
    this.#lights = new GameLights(this.art, changed);
    this.scene.add(this.#defaultLights, this.root.add(this.#bodies.group, this.#fixtures.group, this.#lights.group));
  }

  /** Whether a mirror has sent how the world looks, with its own lights and background. */
  get hasArt(): boolean {
    return this.art.looks.size > 0;
  }

  get origin(): Vector3 {
    return this.#bodies.origin;
  }

  /** Takes the step's looks. `lookAhead` may complete some of them, and returns their names. */
  setMoment(between: Between | undefined, lookAhead?: () => string[]): void {
    const { looks } = this.art;
    this.step = between?.step ?? NO_STEP;
    this.placement.place(between ?? { step: NO_STEP });
    for (const name of [...looks.update(this.step.looks), ...(lookAhead?.() ?? [])]) {
      this.art.changed(name, !looks.has(name));
      // Lights and the setting change often, but no part is made from them, so parts need not be rebuilt.
      if (!looks.get(name, "light") && !looks.get(name, "setting")) this.#isStale = true;
    }
    this.flat.setMoment(this.step, this.placement);
  }

  /** `focus` is where the camera looks, in the game's space. */
  draw(scene: Scene | undefined, style: WorldStyle, focus: Vector3): void {
    const { hasArt } = this;
    const origin = focus.clone().divideScalar(ORIGIN_GRID).round().multiplyScalar(ORIGIN_GRID);
    const isRestyled = this.#shapes.update(scene, {
      ...style,
      hasArt,
      isFlat: Boolean(this.flat.layout),
      isCrowded: this.step.roster.length > CROWD,
    });
    if (this.#isStale) for (const made of [this.#shapes, this.flat]) made.forget();
    if (scene !== this.#gameScene || this.#looped === NO_PARTS) this.#setScene(scene);
    if (isRestyled || this.#isStale || !origin.equals(this.origin)) this.#drawFixtures(origin);
    this.#isStale = false;
    this.#defaultLights.visible = !hasArt || Boolean(this.flat.layout);
    this.#drawBodies();
  }

  /** Sets the axes that a scene flips. `draw` does that too. */
  orient(scene: Scene | undefined): void {
    this.root.scale.set(1, scene?.yDown || this.flat.layout ? -1 : 1, scene?.handedness === "left" ? -1 : 1);
    this.root.updateMatrix();
  }

  /** The slot of the body that a ray meets first, and how far away. A ray passes through fixtures. */
  hitOn(ray: Raycaster): { distance: number; owner: number } | undefined {
    return this.#bodies.hits(ray).sort((a, b) => a.distance - b.distance)[0];
  }

  partsAt(slot: number): Part[] {
    return this.#partsBySlot[slot] ?? NO_PARTS;
  }

  /** Calls back with the box and the matrix of each part of a body, or of a fixture. */
  eachBox(slot: number, visit: (box: Box3, matrix: Matrix4, part: Part) => void, isFixture = false): void {
    const parts = isFixture
      ? this.#shapes.partsOf(this.#fixtureStep.roster[slot]?.shape, "fixture")
      : this.partsAt(slot);
    for (const part of parts) {
      if (!part.geometry.boundingBox) part.geometry.computeBoundingBox();
      const matrix = this.#bodies.matrixOf(part, (isFixture ? this.#fixturePlacement : this.placement).matrices, slot);
      visit(part.geometry.boundingBox ?? new Box3(), matrix, part);
    }
  }

  get fixtureCount(): number {
    return this.#fixtureStep.roster.length;
  }

  dispose(): void {
    for (const part of [this.#bodies, this.#fixtures, this.#lights, this.art]) part.dispose();
  }

  #setScene(scene: Scene | undefined): void {
    this.#gameScene = scene;
    this.orient(scene);
    const unflip = this.root.matrix.equals(new Matrix4()) ? undefined : this.root.matrix.clone();
    for (const drawer of [this.#bodies, this.#fixtures]) drawer.unflip = unflip;
    this.#fixtureStep = fixtureStepOf(scene);
    this.#fixturePlacement.place({ step: this.#fixtureStep });
    this.#looped = [standIn(boundsAround(scene?.unitsPerMetre || 1))];
  }

  #drawFixtures(origin: Vector3): void {
    for (const drawer of [this.#bodies, this.#fixtures]) drawer.origin.copy(origin);
    for (const [slot, { shape }] of this.#fixtureStep.roster.entries()) {
      for (const part of this.#shapes.partsOf(shape, "fixture")) this.#fixtures.add(part, slot);
    }
    this.#fixtures.commit(this.#fixturePlacement);
  }

  #drawBodies(): void {
    const { roster, details } = this.step;
    const { standings, parents, matrices } = this.placement;
    const { hasArt } = this;
    const isParent = new Uint8Array(hasArt ? 0 : roster.length);
    for (let slot = 0; slot < isParent.length; slot++) if (standings[slot]) isParent[parents[slot] as number] = 1;
    this.#partsBySlot.length = roster.length;
    for (let slot = 0; slot < roster.length; slot++) {
      const { shape } = roster[slot] as BodyFrame["roster"][number];
      const own = details[slot];
      // A body with no shape of its own only holds its children together.
      const isDrawn = standings[slot] === Standing.shown && (shape !== undefined || !(isParent[slot] || own?.lens));
      const parts = isDrawn
        ? this.#shapes.partsOf(shape)
        : standings[slot] === Standing.looped
          ? this.#looped
          : NO_PARTS;
      this.#partsBySlot[slot] = parts;
      for (const part of parts) this.#bodies.add(part, slot, own?.color ? cssColor(own.color) : undefined);
      // A flat look is drawn in its order, and not by the drawer.
      if (isDrawn && own?.paint?.look)
        this.#partsBySlot[slot] = this.flat.figureOf({ paint: own.paint })?.parts ?? parts;
      const light = isDrawn && shape && parts.length === 0 ? this.art.looks.get(shape, "light") : undefined;
      if (light) this.#lights.add(light, matrices, slot);
    }
    this.#bodies.commit({ matrices, pose: (object, part, slot) => this.#pose(object, part, slot) });
    this.#lights.commit();
  }

  #pose(object: Object3D, { skin }: Part, slot: number): void {
    const weights = object instanceof Mesh ? object.morphTargetInfluences : undefined;
    for (let i = 0; weights && i < weights.length; i++) weights[i] = this.step.details[slot]?.morphs?.[i] ?? 0;
    if (!skin || !(object instanceof SkinnedMesh)) return;
    for (const [i, bone] of object.skeleton.bones.entries()) {
      const at = slotOf(this.step, skin.bones[i] ?? "", bone.userData.slot);
      bone.userData.slot = at;
      // A bone that the mirror left out moves with the mesh.
      if (at < 0)
        bone.matrixWorld
          .copy(skin.inverses[i] as Matrix4)
          .invert()
          .premultiply(object.matrix);
      else bone.matrixWorld.fromArray(this.placement.matrices, at * 16);
      bone.matrixWorld.premultiply(this.root.matrix);
    }
  }
}
