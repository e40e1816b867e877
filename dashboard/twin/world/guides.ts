import { type Box3, type Camera, Group, Scene, Vector3 } from "three";
import type { Timeline } from "../../../shared/timeline/timeline.ts";
import { Standing } from "../../../shared/world/placement.ts";
import type { Colors } from "../../ui/colors.ts";
import { cssColor } from "../css-color.ts";
import { inverse, pointBy } from "../flat/affine.ts";
import { Annotations, type ScreenPoint } from "./annotations.ts";
import { DebugDrawing } from "./debug-drawing.ts";
import { familyBox } from "./extent.ts";
import { Lines } from "./lines.ts";
import { Strokes } from "./strokes.ts";
import { addArrows, addTrails, type DrawnBody, recentContacts } from "./traces.ts";
import type { World } from "./world.ts";

/** What may be drawn over the bodies. */
export const guides = ["labels", "trails", "velocity", "contacts", "drawings", "colliders"] as const;
export type Guide = (typeof guides)[number];

/** At most this many labelled bodies are tried for a place on the screen. */
const MAX_TRIED_LABELS = 600;
/** The player's camera is drawn as a pyramid of this share of its distance from the free one. */
const CAMERA_SHARE = 0.06;

const cornersOf = ({ min, max }: Box3): Vector3[] =>
  Array.from({ length: 8 }, (_, i) => new Vector3(i & 1 ? max.x : min.x, i & 2 ? max.y : min.y, i & 4 ? max.z : min.z));

interface Request {
  timeline: Timeline;
  t: number;
  camera: Camera;
  shown: readonly Guide[];
  /** The selected body's slot, or -1. */
  selected: number;
  /** The player's camera, if the view is through another one. */
  playerCamera?: Camera;
}

/** Everything that is drawn over a world without being part of it. */
export class Guides {
  /** This scene is drawn after the world, so that no fog or effect touches it. */
  readonly scene = new Scene();
  readonly annotations: Annotations;
  readonly #root = new Group();
  readonly #world: World;
  readonly #colors: Colors;
  readonly #traces = new Lines(true);
  readonly #strokes = new Strokes(2, true);
  readonly drawing = new DebugDrawing();
  readonly #pool: DrawnBody[] = [];

  constructor(world: World, overlay: HTMLCanvasElement, colors: Colors) {
    this.#world = world;
    this.#colors = colors;
    this.annotations = new Annotations(overlay, colors);
    this.scene.add(this.#root.add(this.#traces.object, this.#strokes.object));
  }

  get isEmpty(): boolean {
    return !this.#traces.object.visible && !this.#strokes.object.visible;
  }

  /** The bodies that get guides. A mirror's world has many for each thing, so there only the notable ones do. */
  bodies(selected = -1): DrawnBody[] {
    const world = this.#world;
    const { step, placement, hasArt } = world;
    let count = 0;
    for (let slot = 0; slot < step.roster.length; slot++) {
      const [part] = world.partsAt(slot);
      const matters = hasArt
        ? part?.tint || (step.details[slot]?.state && step.roster[slot]?.label)
        : part || (step.roster[slot]?.label && !step.details[slot]?.lens);
      if (slot !== selected && !(matters && placement.standings[slot] !== Standing.hidden && placement.standings[slot]))
        continue;
      const body = this.#pool[count] ?? ({} as DrawnBody);
      this.#pool[count++] = body;
      body.slot = slot;
      body.x = placement.matrices[slot * 16 + 12] as number;
      body.y = placement.matrices[slot * 16 + 13] as number;
      body.z = placement.matrices[slot * 16 + 14] as number;
      body.color = part?.tint ?? cssColor(this.#colors.accent);
      body.reach = part?.local ? Math.max(part.local.elements[0], part.local.elements[5]) : 0.25;
    }
    return this.#pool.slice(0, count);
  }

  /** The point at which a guide points to a body: its origin or, since a polyline may run far from that, its middle. */
  middleOf(body: DrawnBody): Vector3 {
    const middle = new Vector3().copy(body);
    this.#world.eachBox(body.slot, (_, matrix, { draw, geometry, isWire }) => {
      const positions = geometry.getAttribute("position");
      if (draw !== "strokes" || isWire || positions.count === 0) return;
      const [a, b] = [positions.count / 2 - 1, positions.count / 2].map((i) =>
        new Vector3().fromBufferAttribute(positions, i),
      );
      middle.lerpVectors(a as Vector3, b as Vector3, 0.5).applyMatrix4(matrix);
    });
    return middle;
  }

  update({ timeline, t, camera, shown, selected, playerCamera }: Request): void {
    const { step, root, origin } = this.#world;
    const { annotations } = this;
    this.#root.scale.copy(root.scale);
    for (const lines of [this.#traces, this.#strokes]) lines.clear(origin);
    annotations.clear();
    annotations.aim(camera, root.matrix);
    const needsBodies = shown.some((guide) => guide === "trails" || guide === "velocity" || guide === "labels");
    const bodies = needsBodies ? this.bodies(selected) : [];
    if (shown.includes("trails")) addTrails(this.#traces, timeline, step, bodies);
    if (shown.includes("velocity")) {
      const facing = camera.getWorldDirection(new Vector3()).multiply(root.scale);
      addArrows(this.#traces, step, bodies, facing, cssColor(this.#colors.text));
    }
    if (shown.includes("contacts")) for (const spot of recentContacts(timeline, step)) annotations.contact(spot);
    if (selected >= 0) this.#markSelected(selected);
    if (playerCamera) this.#markCamera(playerCamera, camera);
    if (shown.includes("drawings")) {
      this.drawing.draw(timeline, t, {
        line: (from, to, color) => this.#strokes.add(from, to, color),
        text(point, text, color) {
          const at = annotations.project(point);
          if (at) annotations.label(at, text, color);
        },
      });
    }
    const labelled = shown.includes("labels")
      ? bodies.filter(({ slot }) => slot !== selected && step.roster[slot]?.label)
      : [];
    for (const body of labelled.slice(0, MAX_TRIED_LABELS)) {
      const at = annotations.isFull ? undefined : this.#topOf(body);
      if (at) annotations.label(at, step.roster[body.slot]?.label ?? "");
    }
    for (const lines of [this.#traces, this.#strokes]) lines.commit();
  }

  dispose(): void {
    this.annotations.clear();
    for (const lines of [this.#traces, this.#strokes]) lines.dispose();
  }

  /** The point on the screen just above a body. It uses the corners, since a plank's radius would be far too high. */
  #topOf(body: DrawnBody): ScreenPoint | undefined {
    const at = this.annotations.project(this.middleOf(body));
    if (!at) return undefined;
    this.#world.eachBox(body.slot, (box, matrix, { draw }) => {
      for (const corner of draw === "strokes" ? [] : cornersOf(box)) {
        at.y = Math.min(at.y, this.annotations.project(corner.applyMatrix4(matrix))?.y ?? at.y);
      }
    });
    return at;
  }

  #markSelected(slot: number): void {
    const world = this.#world;
    const box = familyBox(world, slot);
    if (box.isEmpty()) box.expandByPoint(new Vector3().fromArray(world.placement.matrices, slot * 16 + 12));
    const corners = cornersOf(box);
    for (const [i, corner] of corners.entries()) {
      for (const bit of [1, 2, 4])
        if (!(i & bit)) this.#strokes.add(corner, corners[i | bit] as Vector3, cssColor(this.#colors.accent));
    }
    const at = this.annotations.project(box.getCenter(new Vector3()));
    const { id, label } = world.step.roster[slot] ?? {};
    if (at)
      this.annotations.label(
        { x: at.x, y: Math.min(at.y, ...corners.map((corner) => this.annotations.project(corner)?.y ?? at.y)) },
        label ?? String(id),
      );
  }

  #markCamera(player: Camera, free: Camera): void {
    const flip = this.#world.root.scale;
    const eye = new Vector3().setFromMatrixPosition(player.matrixWorld);
    const size = eye.distanceTo(free.position) * CAMERA_SHARE;
    const { layout } = this.#world.flat;
    const corners = [
      [-1, -1],
      [1, -1],
      [1, 1],
      [-1, 1],
    ].map(([x = 0, y = 0]) =>
      layout
        ? new Vector3(...pointBy(inverse(layout.toScreen), layout.screen[x + 1] ?? 0, layout.screen[y + 2] ?? 0))
        : new Vector3(x, y, 0).unproject(player).sub(eye).setLength(size).add(eye).multiply(flip),
    );
    eye.multiply(flip);
    for (const [i, corner] of corners.entries()) {
      for (const end of [corners[(i + 1) % 4] as Vector3, ...(layout ? [] : [eye])])
        this.#traces.add(corner, end, cssColor(this.#colors.warn));
    }
  }
}
