import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  EdgesGeometry,
  LineBasicMaterial,
  Matrix4,
  MeshBasicMaterial,
  NearestFilter,
  Shape as Outline,
  PlaneGeometry,
  ShapeGeometry,
  SRGBColorSpace,
  type Texture,
  Vector2,
} from "three";
import type { Shape } from "../../../shared/kinds/scene.ts";
import type { Vector } from "../../../shared/protocol/fields.ts";
import type { Art } from "../art/art.ts";
import { asModel } from "../art/models.ts";
import { asPicture } from "../art/pictures.ts";
import type { Part } from "./part.ts";
import { boxSizeOf, facetedPart, type SolidStyle, solidParts } from "./solids.ts";
import { boundsAround, standIn, unitBox } from "./stand-in.ts";

/** A polygon with more points is left unfilled, since triangulating takes time by the square of their number. */
const MAX_FILLED_POINTS = 5000;

const unitQuad = new PlaneGeometry();
const boxEdges = new EdgesGeometry(unitBox);
/** A placeholder, since the drawer has its own material for strokes. */
const noMaterial = new LineBasicMaterial();

/** `owned` is what was made for this shape alone. */
export interface ShapeParts {
  parts: Part[];
  owned: { dispose(): void }[];
}

/** The points stay doubles, since a level's may be far from the origin. */
function strokesThrough(points: readonly Vector[], { tint, finish }: SolidStyle): Part {
  const ends = points.flatMap((point, i) => (i === 0 ? [] : [points[i - 1] as Vector, point]));
  const positions = Float64Array.from(ends.flatMap(({ x, y, z = 0 }) => [x, y, z]));
  const geometry = new BufferGeometry().setAttribute(
    "position",
    new BufferAttribute(positions as unknown as Float32Array, 3),
  );
  return { draw: "strokes", geometry, material: noMaterial, tint, isWire: finish === "wire" };
}

function polygonParts({ points, filled }: Shape & { type: "polygon" }, style: SolidStyle): ShapeParts {
  const isFilled =
    filled !== false && style.finish !== "wire" && points.length >= 3 && points.length <= MAX_FILLED_POINTS;
  if (!isFilled) return { parts: [strokesThrough([...points, ...points.slice(0, 1)], style)], owned: [] };
  const geometry = new ShapeGeometry(new Outline(points.map(({ x, y }) => new Vector2(x, y)))).translate(
    0,
    0,
    points[0]?.z ?? 0,
  );
  return { parts: [facetedPart(geometry, style)], owned: [geometry] };
}

function trianglesParts({ vertices, indices }: Shape & { type: "triangles" }, style: SolidStyle): ShapeParts {
  const count = Math.floor(vertices.length / 3);
  const geometry = new BufferGeometry().setAttribute(
    "position",
    new BufferAttribute(Float32Array.from(vertices.slice(0, count * 3)), 3),
  );
  geometry.setIndex(
    new BufferAttribute(
      Uint32Array.from(indices, (index) => (index >= 0 && index < count ? index : 0)),
      1,
    ),
  );
  return { parts: count > 0 ? [facetedPart(geometry, style)] : [], owned: [geometry] };
}

function spriteParts(shape: Shape & { type: "sprite" }, picture: Texture, style: SolidStyle): ShapeParts {
  const { width, height } = picture.image as { width: number; height: number };
  const frame = shape.frame ?? { x: 0, y: 0, width, height };
  const map = Object.assign(picture.clone(), { colorSpace: SRGBColorSpace, magFilter: NearestFilter });
  map.repeat.set(frame.width / width, frame.height / height);
  map.offset.set(frame.x / width, 1 - (frame.y + frame.height) / height);
  const material = new MeshBasicMaterial({
    map,
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
    toneMapped: false,
  });
  const local = new Matrix4().makeScale(shape.size?.x ?? frame.width, shape.size?.y ?? frame.height, 1);
  const tint = shape.color ? style.tint : undefined;
  const part: Part = {
    draw: "triangles",
    geometry: unitQuad,
    material,
    local,
    tint,
    isArt: true,
    batchKey: material.uuid,
    batchFrom: 500,
  };
  return { parts: [part], owned: [map, material] };
}

/** Uses only the geometry of a collider's model, which is in the game's own axes. */
const colliderPart = ({ draw, geometry, local }: Part, style: SolidStyle): Part =>
  draw === "lines"
    ? {
        draw: "strokes",
        geometry: geometry.index ? geometry.toNonIndexed() : geometry,
        material: noMaterial,
        local,
        tint: style.tint,
        isWire: style.finish === "wire",
      }
    : { ...facetedPart(geometry, style), local };

function assetParts(art: Art, shape: Shape & { type: "model" | "sprite" }, style: SolidStyle): ShapeParts {
  const tint = shape.color ? style.tint : undefined;
  if (shape.type === "sprite") {
    const picture = art.asset(shape.asset, asPicture({ flipY: true, premultiplyAlpha: false }));
    if (picture) return spriteParts(shape, picture, style);
  } else {
    const parts = art.asset(shape.asset, asModel);
    if (parts)
      return {
        parts: parts.map((part) => (shape.collider ? colliderPart(part, style) : { ...part, tint })),
        owned: [],
      };
  }
  if (style.finish === "wire") return { parts: [], owned: [] };
  const frame = shape.type === "sprite" ? shape.frame : undefined;
  const { x, y, z } = shape.size ?? { x: frame?.width ?? style.unitsPerMetre, y: frame?.height ?? style.unitsPerMetre };
  return { parts: [standIn(boundsAround(x, y, z ?? (shape.type === "sprite" ? 0 : Math.min(x, y))), tint)], owned: [] };
}

/** The parts of a shape of the scene. */
export function shapeParts(art: Art, shape: Shape, style: SolidStyle): ShapeParts {
  if (shape.type === "model" || shape.type === "sprite") return assetParts(art, shape, style);
  if (shape.type === "polygon") return polygonParts(shape, style);
  if (shape.type === "triangles") return trianglesParts(shape, style);
  if (shape.type === "polyline") return { parts: [strokesThrough(shape.points, style)], owned: [] };
  if (shape.type !== "box" || style.finish !== "wire") return { parts: solidParts(shape, style), owned: [] };
  // A box is drawn by its edges, since a wireframe would show a diagonal on each face.
  const local = new Matrix4().makeScale(...boxSizeOf(shape, style.unitsPerMetre));
  return {
    parts: [{ draw: "strokes", geometry: boxEdges, material: noMaterial, local, tint: style.tint, isWire: true }],
    owned: [],
  };
}
