import type { FlatPiece } from "../flat/flat-types.ts";
import { argbOf } from "./colors.ts";
import type { Drawer } from "./context.ts";
import { digestOf } from "./digest.ts";
import type { GameObject } from "./parts.ts";
import { type Ink, miterLimitOf, type Point, Triangles } from "./triangles.ts";

interface Graphics extends GameObject {
  commandBuffer: unknown[];
  defaultLineJoin?: string;
  defaultMiterLimit?: number;
}

/** The colour stops of Phaser 4.3's linear and radial gradients. */
export interface Stops {
  colors: number[];
  alphas: number[];
}

type Affine = [a: number, b: number, c: number, d: number, x: number, y: number];
type Command = (...values: never[]) => void;

/** A drawing with no more numbers than this, such as a health bar, is sent whenever it changes. */
const FEW_NUMBERS = 48;
/** How far, in pixels, an arc's segments may be from it. */
const ARC_ERROR = 0.05;
const TURN = 2 * Math.PI;

export const inkOfStops = ({ colors, alphas }: Stops): Ink => {
  const middle = colors.length >> 1;
  return [argbOf(colors[middle] ?? 0, alphas[middle] ?? 1)];
};

function arcPoints([x, y]: Point, radius: number, start: number, end: number, isAnticlockwise: boolean): Point[] {
  const sign = isAnticlockwise ? -1 : 1;
  const asked = (end - start) * sign;
  const sweep = asked < 0 ? TURN + (asked % TURN) : Math.min(TURN, asked);
  const steps = Math.min(100, Math.ceil(sweep * Math.sqrt(Math.abs(radius) / (8 * ARC_ERROR))) || 1);
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = start + (sign * sweep * step) / steps;
    return [x + Math.cos(angle) * radius, y + Math.sin(angle) * radius];
  });
}

/** Plays a `Graphics` object's commands. */
function piecesOf({ commandBuffer, defaultLineJoin, defaultMiterLimit }: Graphics): FlatPiece[] {
  const triangles = new Triangles();
  const pen = { fill: [0] as Ink, line: [0] as Ink, width: 1, join: defaultLineJoin, limit: defaultMiterLimit };
  const saved: Affine[] = [];
  let matrix: Affine = [1, 0, 0, 1, 0, 0];
  let paths: Point[][] = [];
  triangles.transform = ([x, y]) => [
    matrix[0] * x + matrix[2] * y + matrix[4],
    matrix[1] * x + matrix[3] * y + matrix[5],
  ];
  function multiply(a: number, b: number, c: number, d: number, x: number, y: number): void {
    const [ma, mb, mc, md] = matrix;
    matrix = [ma * a + mc * b, mb * a + md * b, ma * c + mc * d, mb * c + md * d, ...triangles.transform([x, y])];
  }
  const extend = (points: Point[]): unknown => paths.at(-1)?.push(...points) ?? paths.push(points);
  const stroke = (path: Point[]): void =>
    triangles.stroke(path, pen.width, pen.line, miterLimitOf(pen.join, pen.limit));
  const inkOf = (colors: number[], alphas: number[]): Ink =>
    colors.map((color, i) => argbOf(color, alphas[i] ?? alphas[0] ?? 1)) as Ink;
  const pointsOf = (values: number[]): Point[] => [0, 2, 4].map((i) => values.slice(i, i + 2) as Point);
  const fillByStops = (...values: Stops[]): unknown => (pen.fill = inkOfStops(values[4] as Stops));
  const lineByStops = (width: number, ...values: Stops[]): unknown =>
    Object.assign(pen, { width, line: inkOfStops(values[4] as Stops) });

  // Keyed by Phaser's command numbers: how many values follow the command, and what it does.
  const commands: Record<number, [count: number, Command]> = {
    0: [7, (x: number, y: number, ...arc: [number, number, number, boolean]) => extend(arcPoints([x, y], ...arc))],
    1: [0, () => (paths = [])],
    2: [0, () => extend(paths.at(-1)?.slice(0, 1) ?? [])],
    3: [4, (...box: [number, number, number, number]) => triangles.rectangle(...box, pen.fill)],
    4: [2, (...point: Point) => extend([point])],
    5: [2, (...point: Point) => paths.push([point])],
    6: [
      3,
      (width: number, color: number, alpha: number) => Object.assign(pen, { width, line: [argbOf(color, alpha)] }),
    ],
    7: [2, (color: number, alpha: number) => (pen.fill = [argbOf(color, alpha)])],
    8: [0, () => paths.map((path) => triangles.fill(path, pen.fill))],
    9: [0, () => paths.map(stroke)],
    10: [6, (...values: number[]) => triangles.strip(pointsOf(values), pen.fill)],
    11: [6, (...values: number[]) => stroke([...pointsOf(values), values.slice(0, 2) as Point])],
    14: [0, () => saved.push(matrix)],
    15: [0, () => (matrix = saved.pop() ?? matrix)],
    16: [2, (x: number, y: number) => multiply(1, 0, 0, 1, x, y)],
    17: [2, (x: number, y: number) => multiply(x, 0, 0, y, 0, 0)],
    18: [1, (angle: number) => multiply(Math.cos(angle), Math.sin(angle), -Math.sin(angle), Math.cos(angle), 0, 0)],
    21: [8, (...values: number[]) => (pen.fill = inkOf(values.slice(4), values))],
    22: [
      6,
      (width: number, alpha: number, ...colors: number[]) =>
        Object.assign(pen, { width, line: inkOf(colors, [alpha]) }),
    ],
    23: [1, (limit: number) => (pen.limit = limit || defaultMiterLimit)],
    24: [5, fillByStops],
    25: [5, fillByStops],
    26: [6, lineByStops],
    27: [6, lineByStops],
    28: [1, (join: string) => (pen.join = join || defaultLineJoin)],
  };
  for (let at = 0; at < commandBuffer.length; ) {
    const [count, run] = commands[commandBuffer[at++] as number] ?? [0];
    run?.(...(commandBuffer.slice(at, at + count) as never[]));
    at += count;
  }
  return triangles.pieces;
}

export const drawGraphics: Drawer<Graphics> = (node, graphics) => {
  if (!node.changed(digestOf(graphics.commandBuffer))) return;
  const describe = () => ({ kind: "Graphics", pieces: piecesOf(graphics) });
  if (graphics.commandBuffer.length <= FEW_NUMBERS) node.show(describe());
  else node.showChanging(describe);
};
