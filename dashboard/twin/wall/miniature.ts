import type { Board, Cell } from "../../../shared/kinds/board.ts";
import { type BodyFrame, Form, formOf } from "../../../shared/kinds/physics/body-frame.ts";
import type { Scene, Shape } from "../../../shared/kinds/scene.ts";
import type { PictureEntry } from "../../../shared/screen/picture-chain.ts";
import { hasDepth } from "../../../shared/world/depth.ts";
import { rowsOf, type Tile } from "../board/board-motion.ts";
import { cellColors } from "../board/cell-colors.ts";
import { FIXTURE_COLOR } from "../name-color.ts";
import { edgesOf, type Point, type Pose, placePoint, restingPose } from "../pose.ts";
import { boundsOf } from "./bounds.ts";
import { colorOf, fixturePose, reachOf, readPose, shapeFinder } from "./poses.ts";

/** A larger board, or a world with more bodies or fixtures, is sampled evenly. */
const MAX_BOARD_SIDE = 22;
const MAX_SHAPES = 300;
const TILE_HALF = 0.45;

/** x, y, half width, half height, angle, corner radius, and the index of its look. */
export const QUAD_STRIDE = 7;

/** A twin as a flat picture from (0, 0) at the top left, small enough to pass from a worker many times a second. */
export interface Miniature {
  width: number;
  height: number;
  quads: Float32Array;
  /** A look without a colour is that of an empty cell, which depends on the theme. */
  looks: { color?: string; alpha?: number; label?: Cell }[];
  /** Set instead of quads, for a world that needs a real picture: RGBA, the bottom row first. */
  pixels?: Uint8Array;
  /** Set instead of all else, for the page to decode: the `screen` pictures since the last miniature or keyframe. */
  pictures?: PictureEntry[];
}

/** By the session's path. */
export type Miniatures = Map<string, Miniature>;

class Sketch {
  readonly #quads: number[] = [];
  readonly #looks = new Map<Cell | undefined, { index: number; look: Miniature["looks"][number] }>();

  /** `key` stands for the look, which is kept once. */
  add(quad: number[], key: Cell | undefined, look: Miniature["looks"][number]): void {
    if (!this.#looks.has(key)) this.#looks.set(key, { index: this.#looks.size, look });
    this.#quads.push(...quad, this.#looks.get(key)?.index ?? 0);
  }

  finish(width: number, height: number): Miniature {
    return {
      width,
      height,
      quads: Float32Array.from(this.#quads),
      looks: [...this.#looks.values()].map(({ look }) => look),
    };
  }
}

export function boardMiniature(board: Board, tiles: Tile[]): Miniature {
  const every = Math.ceil(Math.max(board.cols, rowsOf(board)) / MAX_BOARD_SIDE);
  const [cols, rows] = [Math.ceil(board.cols / every), Math.ceil(rowsOf(board) / every)];
  const sketch = new Sketch();
  const square = (col: number, row: number, scale: number): number[] => [
    col + 0.5,
    row + 0.5,
    TILE_HALF * scale,
    TILE_HALF * scale,
    0,
    0.12 * scale,
  ];
  for (let index = 0; index < cols * rows; index++)
    sketch.add(square(index % cols, Math.floor(index / cols), 1), undefined, {});
  for (const { cell, col, row, scale } of tiles) {
    if (Math.round(col) % every > 0 || Math.round(row) % every > 0) continue;
    sketch.add(square(col / every, row / every, scale), cell, { color: cellColors(cell).fill, label: cell });
  }
  return sketch.finish(cols, rows);
}

const sample = <T>(items: readonly T[]): T[] => items.filter((_, i) => i % Math.ceil(items.length / MAX_SHAPES) === 0);

const SKETCHED_SHAPES: Shape["type"][] = ["sphere", "box", "capsule", "polyline"];

/** Whether a world is only simple shapes without parents. Quads can show that far more cheaply than a real picture. */
export const canSketch = (scene: Scene | undefined, step: BodyFrame | undefined): boolean =>
  !scene?.yDown &&
  (scene?.shapes ?? []).every(({ type }) => SKETCHED_SHAPES.includes(type)) &&
  !scene?.fixtures?.some(({ scale }) => scale) &&
  !step?.looks.length &&
  !step?.roster.some(
    ({ parent }, slot) =>
      parent !== undefined || formOf(step, slot) >= Form.scale || step.details[slot]?.color || step.details[slot]?.lens,
  );

/** Sets up the view of a world, from above if it is 3D, and returns what draws its steps in that view. */
export function worldMiniatures(
  scene: Scene | undefined,
  first: BodyFrame | undefined,
): (step?: BodyFrame) => Miniature {
  const flat = !hasDepth(scene, first);
  const { min, max } = boundsOf(scene, first);
  const find = shapeFinder(scene);
  const across = (point: Point): number => point.x - min.x;
  const downward = ({ y, z }: Point): number => (flat ? -y : scene?.handedness === "left" ? -z : z);
  const top = Math.min(downward(min), downward(max));
  const down = (point: Point): number => downward(point) - top;
  const [width, height] = [max.x - min.x, flat ? max.y - min.y : max.z - min.z];
  const fixtures = sample(scene?.fixtures ?? []).map((fixture) => ({
    shape: find(fixture.shape),
    pose: fixturePose(fixture),
  }));

  /** A rounded bar between two points of a shape. */
  function bar(pose: Pose, from: Point, to: Point, radius: number): number[] {
    const [a, b] = [placePoint(from, pose), placePoint(to, pose)];
    const [dx, dy] = [across(b) - across(a), down(b) - down(a)];
    return [across(a) + dx / 2, down(a) + dy / 2, Math.hypot(dx, dy) / 2 + radius, radius, Math.atan2(dy, dx), radius];
  }

  const seenSquared = (edge: Point): number => edge.x * edge.x + downward(edge) * downward(edge);
  const spanOf = (edge: Point, cos: number, sin: number): number => Math.abs(edge.x * cos + downward(edge) * sin);

  /** The rectangle around a box's outline, along the edge that looks longest. It is exact if any edge is horizontal. */
  function outline(pose: Pose, [a, b, c]: [Point, Point, Point]): number[] {
    const longer = seenSquared(b) > seenSquared(a) ? b : a;
    const longest = seenSquared(c) > seenSquared(longer) ? c : longer;
    const seen = Math.sqrt(seenSquared(longest));
    const cos = seen ? longest.x / seen : 1;
    const sin = seen ? downward(longest) / seen : 0;
    const length = spanOf(a, cos, sin) + spanOf(b, cos, sin) + spanOf(c, cos, sin);
    const breadth = spanOf(a, -sin, cos) + spanOf(b, -sin, cos) + spanOf(c, -sin, cos);
    return [across(pose), down(pose), length / 2, breadth / 2, Math.atan2(sin, cos), 0];
  }

  function quadsOf(shape: Shape, pose: Pose): number[][] {
    if (shape.type === "sphere") return [[across(pose), down(pose), shape.radius, shape.radius, 0, shape.radius]];
    if (shape.type === "box") return [outline(pose, edgesOf(shape.size, pose))];
    if (shape.type === "capsule") {
      const y = Math.max(0, shape.height / 2 - shape.radius);
      return [bar(pose, { x: 0, y: -y, z: 0 }, { x: 0, y, z: 0 }, shape.radius)];
    }
    const points = sample("points" in shape ? shape.points : []).map(({ x, y, z = 0 }) => ({ x, y, z }));
    return points.slice(1).map((point, i) => bar(pose, points[i] ?? point, point, 0));
  }

  /** From above the largest are drawn first, so that a floor or a roof hides nothing. */
  function bodiesOf(roster: BodyFrame["roster"]) {
    const bodies = [];
    for (let slot = 0; slot < roster.length; slot += Math.ceil(roster.length / MAX_SHAPES)) {
      const shape = find(roster[slot]?.shape);
      bodies.push({ slot, shape, color: colorOf(shape), reach: flat ? 0 : reachOf(shape) });
    }
    return { roster, bodies: flat ? bodies : bodies.sort((a, b) => b.reach - a.reach) };
  }

  let drawn = bodiesOf([]);
  const fixed = fixtures.flatMap(({ shape, pose }) =>
    quadsOf(shape, pose).map((quad) => ({ quad, color: shape.color ?? FIXTURE_COLOR })),
  );
  const fixedSample = sample(fixed);
  return (step) => {
    const sketch = new Sketch();
    for (const { quad, color } of fixedSample) sketch.add(quad, `fixture ${color}`, { color, alpha: flat ? 1 : 0.25 });
    const pose = restingPose();
    if (step && step.roster !== drawn.roster) drawn = bodiesOf(step.roster);
    for (const { slot, shape, color } of drawn.bodies) {
      if (!step || !readPose(step, slot, pose)) continue;
      for (const quad of quadsOf(shape, pose)) sketch.add(quad, color, { color });
    }
    return sketch.finish(width || 1, height || 1);
  };
}
