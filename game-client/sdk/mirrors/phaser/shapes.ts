import { argbOf } from "./colors.ts";
import type { Drawer } from "./context.ts";
import { digestOf } from "./digest.ts";
import { inkOfStops, type Stops } from "./graphics.ts";
import type { Sized } from "./parts.ts";
import { type Ink, miterLimitOf, normalOf, type Point, Triangles } from "./triangles.ts";

interface Shape extends Sized {
  pathData: number[];
  isFilled: boolean;
  isStroked: boolean;
  closePath: boolean;
  fillColor: number;
  fillAlpha: number;
  strokeColor: number;
  strokeAlpha: number;
  lineWidth: number;
  lineJoin?: string;
  miterLimit?: number;
  fillGradient?: { stops: Stops } | null;
  strokeGradient?: { stops: Stops } | null;
  /** Only a curve has this. */
  _curveBounds?: { x: number; y: number };
}

interface Line extends Shape {
  geom: Record<"x1" | "y1" | "x2" | "y2", number>;
  _startWidth: number;
  _endWidth: number;
}

/** In Phaser 3 a grid has `showCells` and its own outline. In Phaser 4 it has the fill and stroke of any shape. */
interface Grid extends Shape {
  cellWidth: number;
  cellHeight: number;
  cellPadding?: number;
  showCells?: boolean;
  showAltCells: boolean;
  altFillColor: number;
  altFillAlpha: number;
  showOutline?: boolean;
  outlineFillColor?: number;
  outlineFillAlpha?: number;
}

interface IsoShape extends Shape, Record<"fillTop" | "fillLeft" | "fillRight" | "projection", number> {
  showTop: boolean;
  showLeft: boolean;
  showRight: boolean;
  /** Only a pyramid has it. */
  isReversed?: boolean;
}

const fillOf = (shape: Shape): Ink =>
  shape.fillGradient ? inkOfStops(shape.fillGradient.stops) : [argbOf(shape.fillColor, shape.fillAlpha)];
const strokeOf = (shape: Shape): Ink =>
  shape.strokeGradient ? inkOfStops(shape.strokeGradient.stops) : [argbOf(shape.strokeColor, shape.strokeAlpha)];

/** `valuesOf` lists the fields that this kind of shape depends on, besides those common to all shapes. */
const shapeDrawer =
  <Kind extends Shape>(
    valuesOf: (shape: Kind) => unknown[],
    build: (shape: Kind, into: Triangles) => void,
  ): Drawer<Kind> =>
  (node, shape) => {
    const { width, height, displayOriginX, displayOriginY, isFilled, isStroked } = shape;
    const [fill, stroke] = [isFilled && fillOf(shape)[0], isStroked && strokeOf(shape)[0]];
    if (
      !node.changed(
        width,
        height,
        displayOriginX,
        displayOriginY,
        fill,
        stroke,
        shape.lineWidth,
        digestOf(valuesOf(shape)),
      )
    )
      return;
    const triangles = new Triangles();
    triangles.transform = ([x, y]) => [x - displayOriginX, y - displayOriginY];
    build(shape, triangles);
    node.show({ kind: "Shape", pieces: triangles.pieces });
  };

export const drawPath = shapeDrawer<Shape>(
  (shape) => shape.pathData,
  (shape, into) => {
    const { pathData, _curveBounds: corner = { x: 0, y: 0 } } = shape;
    const points = Array.from(
      { length: pathData.length / 2 },
      (_, i): Point => [(pathData[2 * i] as number) - corner.x, (pathData[2 * i + 1] as number) - corner.y],
    );
    // A rectangle's path does not follow a change of its `width`, though its fill does.
    if (shape.isFilled && points.length === 5 && "right" in (Reflect.get(shape, "geom") ?? {}))
      into.rectangle(0, 0, shape.width, shape.height, fillOf(shape));
    else if (shape.isFilled) into.fill(points, fillOf(shape));
    const outline = shape.closePath ? points : points.slice(0, -1);
    if (shape.isStroked)
      into.stroke(outline, shape.lineWidth, strokeOf(shape), miterLimitOf(shape.lineJoin, shape.miterLimit));
  },
);

export const drawLine = shapeDrawer<Line>(
  ({ geom, _startWidth, _endWidth }) => [geom.x1, geom.y1, geom.x2, geom.y2, _startWidth, _endWidth],
  (line, into) => {
    const { x1, y1, x2, y2 } = line.geom;
    const [nx, ny] = normalOf([x1, y1], [x2, y2]);
    const across = (x: number, y: number, width: number): Point[] =>
      [0.5, -0.5].map((side) => [x + nx * width * side, y + ny * width * side]);
    if (line.isStroked)
      into.strip([...across(x1, y1, line._startWidth), ...across(x2, y2, line._endWidth)], strokeOf(line));
  },
);

export const drawGrid = shapeDrawer<Grid>(
  (grid) => [
    grid.cellWidth,
    grid.cellHeight,
    grid.showAltCells,
    grid.altFillColor,
    grid.showOutline,
    grid.outlineFillColor,
  ],
  (grid, into) => {
    const { width, height, cellWidth, cellHeight, cellPadding = 0, showCells = grid.isFilled, showOutline } = grid;
    const inset = showOutline ? 1 : 2 * cellPadding;
    for (let y = 0, row = 0; y < height && cellHeight > 0; y += cellHeight, row++) {
      for (let x = 0, column = 0; x < width && cellWidth > 0; x += cellWidth, column++) {
        const isAlt = grid.showAltCells && (row + column) % 2 === 1;
        const ink: Ink = isAlt ? [argbOf(grid.altFillColor, grid.altFillAlpha)] : fillOf(grid);
        const size: Point = [Math.min(cellWidth, width - x) - inset, Math.min(cellHeight, height - y) - inset];
        if ((isAlt || showCells) && ink[0] >>> 24) into.rectangle(x + cellPadding, y + cellPadding, ...size, ink);
      }
    }
    if (!(showOutline ?? grid.isStroked)) return;
    const ink: Ink = showOutline ? [argbOf(grid.outlineFillColor ?? 0, grid.outlineFillAlpha ?? 1)] : strokeOf(grid);
    const half = showOutline ? grid.lineWidth : grid.lineWidth / 2;
    for (let x = cellWidth; x < width && cellWidth > 0; x += cellWidth)
      into.rectangle(x - half, 0, 2 * half, height, ink);
    for (let y = cellHeight; y < height && cellHeight > 0; y += cellHeight)
      into.rectangle(0, y - half, width, 2 * half, ink);
  },
);

export const drawIsoShape = shapeDrawer<IsoShape>(
  (iso) => [
    iso.fillTop,
    iso.fillLeft,
    iso.fillRight,
    iso.projection,
    iso.showTop,
    iso.showLeft,
    iso.showRight,
    iso.isReversed,
  ],
  (iso, into) => {
    const { height, isReversed } = iso;
    const [side, front] = [iso.width / 2, iso.width / iso.projection];
    into.transform = (point) => point;
    if (!iso.isFilled) return;
    const top: Point[] = [
      [-side, -height],
      [0, -front - height],
      [0, front - height],
      [side, -height],
    ];
    if (iso.showTop && isReversed !== false) into.strip(top, [argbOf(iso.fillTop, 1)]);
    for (const [x, isShown, color] of [
      [-side, iso.showLeft, iso.fillLeft],
      [side, iso.showRight, iso.fillRight],
    ] as const) {
      const wall: Point[] = [
        [x, 0],
        [0, front],
        [x, -height],
        [0, front - height],
      ];
      // A pyramid's side is a box's side without one of its outer corners.
      const corners = wall.filter((_, i) => isReversed === undefined || i !== (isReversed ? 0 : 2));
      if (isShown) into.strip(corners, [argbOf(color, 1)]);
    }
  },
);
