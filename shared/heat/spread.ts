export interface Point {
  x: number;
  y: number;
  z: number;
}

export interface Bounds {
  min: Point;
  max: Point;
}

/** A place is an outlier if it is this many times as far from the middle as most places are. */
const FENCE = 4;
const MOST = 0.8;

const AXES = ["x", "y", "z"] as const;

export const pointBy = (along: (axis: keyof Point) => number): Point => ({
  x: along("x"),
  y: along("y"),
  z: along("z"),
});

/** Of at least one point. */
export const boundsOf = (points: Point[]): Bounds => ({
  min: pointBy((axis) => points.reduce((least, point) => Math.min(least, point[axis]), Infinity)),
  max: pointBy((axis) => points.reduce((most, point) => Math.max(most, point[axis]), -Infinity)),
});

/** The longest side. */
export const spanOf = ({ min, max }: Bounds): number => Math.max(...AXES.map((axis) => max[axis] - min[axis]));

export const holds = ({ min, max }: Bounds, point: Point, margin = 0): boolean =>
  AXES.every((axis) => point[axis] >= min[axis] - margin && point[axis] <= max[axis] + margin);

const quantile = (values: number[], share: number): number =>
  values.sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;

/**
 * The distinct places of a sample, without those far from the rest. None within `near` of the middle is left out. Each
 * place counts once, so that a long wait at the start does not make the rest of a level look far.
 */
export function corePlaces(sample: Point[], near: number): Point[] {
  const places = [...new Map(sample.map((point) => [AXES.map((axis) => point[axis]).join(), point])).values()];
  if (places.length < 3) return places;
  const middle = pointBy((axis) =>
    quantile(
      places.map((place) => place[axis]),
      0.5,
    ),
  );
  const distanceOf = (place: Point): number => spanOf(boundsOf([middle, place]));
  const reach = FENCE * Math.max(near, quantile(places.map(distanceOf), MOST));
  return places.filter((place) => distanceOf(place) <= reach);
}
