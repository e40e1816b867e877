import {
  Box3,
  type Camera,
  Group,
  Plane,
  type Ray,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  type WebGLRenderer,
} from "three";
import type { HeatCell } from "../../../shared/heat/cells.ts";
import type { Grid } from "../../../shared/heat/grid.ts";
import type { Level } from "../../../shared/heat/level.ts";
import type { Band } from "../../../shared/heat/scale.ts";
import type { Bounds } from "../../../shared/heat/spread.ts";
import type { Colors } from "../../ui/colors.ts";
import type { AssetLibrary } from "../art/asset-library.ts";
import { Orbit } from "../orbit.ts";
import type { Mirror, Stage } from "../stage.ts";
import { Annotations } from "../world/annotations.ts";
import type { FreeView } from "../world/viewpoint.ts";
import { Axes } from "./axes.ts";
import { Backdrop } from "./backdrop.ts";
import { boxOf, HeatCells } from "./heat-cells.ts";
import { Marks } from "./marks.ts";

/** A click this near a cell picks it, however small it is. */
const PICK_PX = 12;
/** How far an orbit's camera stands above the heat, for each unit beside it. */
const SLOPE = 0.6;
/** The camera frames the walls too, unless they are more than this many times as wide as the heat. */
const MOST_WALLS = 8;

export interface HeatPicture {
  level?: Level;
  yDown: boolean;
  grid: Grid;
  /** What the camera frames. */
  core: Bounds;
  cells: HeatCell[];
  bands: Band[];
  spots: HeatCell[];
  /** The level is cut away above this `y`. */
  top?: number;
}

/** The camera's place and then its target, as six numbers. */
export type CameraPose = number[];

interface MirrorParts {
  stage: Stage;
  overlay: HTMLCanvasElement;
  library: AssetLibrary;
  colors: Colors;
  /** The user has moved the camera. */
  onMove(pose: CameraPose): void;
  onLoading(isLoading: boolean): void;
}

/** Heat over a level. */
export class HeatMirror implements Mirror {
  readonly scene = new Scene();
  readonly #parts: MirrorParts;
  readonly #backdrop: Backdrop;
  readonly #orbit: Orbit;
  readonly #cells = new HeatCells();
  readonly #annotations: Annotations;
  readonly #axes: Axes;
  readonly #marks: Marks;
  /** The group whose space is the game's own, with its flipped axes. */
  readonly #flipped = new Group();
  #picture?: HeatPicture;
  #marked: (HeatCell | undefined)[] = [];
  #view: FreeView = "orbit";
  /** What the camera is to do at the next frame. */
  #wanted?: { pose?: CameraPose };
  #framed = new Box3();
  #pose = "";

  constructor(parts: MirrorParts) {
    const { stage, overlay, colors } = parts;
    this.#parts = parts;
    this.#backdrop = new Backdrop(parts.library, colors, stage.invalidate);
    this.#orbit = new Orbit(stage.canvas, stage.invalidate);
    this.#annotations = new Annotations(overlay, colors);
    this.#axes = new Axes(this.#annotations, colors);
    this.#marks = new Marks(overlay, this.#annotations, colors);
    this.#axes.lines.object.renderOrder = -1;
    this.scene.add(this.#flipped.add(this.#axes.lines.object), this.#cells.group);
    this.scene.traverse((object) => object.layers.enableAll());
  }

  get camera(): Camera {
    return this.#orbit.camera;
  }

  show(picture: HeatPicture): void {
    const { level, yDown, cells, grid, bands, core } = picture;
    const last = this.#picture;
    this.#picture = picture;
    if (!last || last.level !== level || last.yDown !== yDown) this.#backdrop.show(level, yDown);
    const flip = this.#flipped.scale.copy(this.#backdrop.world.root.scale);
    this.#cells.set(cells, grid, bands, flip, new Vector3().copy(core.min));
    if (!this.#orbit.isTouched || !last?.grid.layers !== !grid.layers) this.#wanted ??= {};
    this.#parts.stage.invalidate();
  }

  /** Sets the view. Without a pose, the camera frames the heat. */
  look(view: FreeView, pose?: CameraPose): void {
    this.#view = view;
    this.#wanted = { pose };
    this.#parts.stage.invalidate();
  }

  /** Rings two cells. The camera goes to a newly chosen one that is out of sight. */
  mark(chosen: HeatCell | undefined, pointed: HeatCell | undefined): void {
    const [last] = this.#marked;
    const isNew = chosen && chosen.index.join() !== last?.index.join();
    if (isNew && !this.#wanted && !this.#annotations.project(chosen.middle))
      this.#orbit.follow(this.#flipped.scale.clone().multiply(chosen.middle));
    this.#marked = [chosen, pointed];
    this.#drawMarks();
  }

  /** The cell at a point of the canvas, in CSS pixels. */
  cellAt(x: number, y: number): HeatCell | undefined {
    const { clientWidth, clientHeight } = this.#parts.stage.canvas;
    const hit = this.#cells.hitBy(this.#rayAt((x / clientWidth) * 2 - 1, 1 - (y / clientHeight) * 2));
    const isNear = ({ middle }: HeatCell): boolean => {
      const at = this.#annotations.project(middle);
      return at !== undefined && Math.hypot(at.x - x, at.y - y) < PICK_PX;
    };
    return hit ?? this.#picture?.cells.find(isNear);
  }

  resize(width: number, height: number): void {
    this.#orbit.resize(width, height);
    this.#annotations.resize(width, height);
  }

  update(nowMs: number): boolean {
    const picture = this.#picture;
    if (!picture) return false;
    const [orbit, backdrop, { library }] = [this.#orbit, this.#backdrop, this.#parts];
    const isFlat = !picture.grid.layers;
    const drawLevel = (): void => backdrop.update(orbit.target.clone().multiply(this.#flipped.scale), isFlat);
    if (this.#wanted) {
      drawLevel();
      this.#aim(picture, this.#wanted.pose);
      this.#wanted = undefined;
    }
    const isFlying = orbit.fly(nowMs);
    orbit.camera.layers.mask = backdrop.player?.layers.mask ?? 1;
    drawLevel();
    this.#annotations.aim(orbit.camera, backdrop.world.root.matrix);
    this.#drawMarks();
    this.#parts.onLoading(library.isLoading);
    if (this.#hasMoved() && orbit.isTouched) this.#parts.onMove(orbit.pose);
    return isFlying;
  }

  draw(renderer: WebGLRenderer): void {
    this.#backdrop.paint(renderer, this.camera, this.#picture?.top);
    if (this.#picture) renderer.render(this.scene, this.camera);
    renderer.autoClear = true;
  }

  dispose(renderer: WebGLRenderer): void {
    this.#backdrop.dispose(renderer);
    for (const part of [this.#orbit, this.#cells, this.#axes.lines]) part.dispose();
  }

  /** The marks have their own canvas, so that a ring can follow the pointer without the level being drawn again. */
  #drawMarks(): void {
    if (!this.#picture || this.#wanted) return;
    const { grid, spots } = this.#picture;
    const isFlat = !grid.layers;
    this.#annotations.clear();
    if (this.#backdrop.world.hasArt) this.#axes.lines.object.visible = false;
    else this.#axes.draw(isFlat ? this.#inSight() : this.#framed, isFlat, this.#parts.stage.canvas.clientHeight);
    for (const cell of this.#marked) if (cell) this.#marks.ring(boxOf(cell, grid));
    this.#marks.number(spots.map((spot) => boxOf(spot, grid)));
  }

  #hasMoved(): boolean {
    const last = this.#pose;
    this.#pose = this.#orbit.pose.join();
    return last !== this.#pose;
  }

  #aim({ core, grid, level }: HeatPicture, pose?: CameraPose): void {
    const { walls, player, world } = this.#backdrop;
    const isFlat = !grid.layers;
    const box = new Box3(new Vector3().copy(core.min), new Vector3().copy(core.max)).expandByScalar(grid.size);
    const least = Math.max(level?.leastSpan ?? 0, 8 * grid.size);
    const room = isFlat ? new Vector3(least, least, 0) : new Vector3(least, 0, least);
    box.union(new Box3().setFromCenterAndSize(box.getCenter(new Vector3()), room));
    const around = box.clone().union(walls);
    const widthOf = (one: Box3): number => one.getSize(new Vector3()).length();
    this.#framed = widthOf(around) <= MOST_WALLS * widthOf(box) ? around : box;
    // Look from the player's side, since a level is often built to be seen from only one.
    const side = player?.getWorldDirection(new Vector3()).negate().setY(0);
    const slanted = (side?.lengthSq() ? side : new Vector3(0.45, 0, 1)).normalize().setY(SLOPE);
    const isTop = isFlat || this.#view === "top";
    const direction = isFlat ? new Vector3(0, 0, 1) : isTop ? new Vector3(0, 1, 0.001) : slanted;
    this.#orbit.frame(this.#framed.clone().applyMatrix4(world.root.matrix), direction, isTop);
    if (pose) {
      // A top view cannot be turned, so straighten a pose that is slanted.
      const [eye, target] = [new Vector3().fromArray(pose), new Vector3().fromArray(pose, 3)];
      this.#orbit.pose = isTop ? [...direction.setLength(eye.distanceTo(target)).add(target), ...target] : pose;
    }
    this.#hasMoved();
  }

  /** The ray through a point of the canvas, in the game's space. */
  #rayAt(clipX: number, clipY: number): Ray {
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2(clipX, clipY), this.camera);
    return caster.ray.applyMatrix4(this.#backdrop.world.root.matrix);
  }

  /** What a flat map's canvas shows of the game's plane. */
  #inSight(): Box3 {
    const plane = new Plane(new Vector3(0, 0, 1));
    const corners = [-1, 1].flatMap((edge) => this.#rayAt(edge, edge).intersectPlane(plane, new Vector3()) ?? []);
    return new Box3().setFromPoints(corners);
  }
}
