import type { Scene, Shape } from "../../../shared/kinds/scene.ts";
import type { Art } from "../art/art.ts";
import { cssColor } from "../css-color.ts";
import { FIXTURE_COLOR, nameColor } from "../name-color.ts";
import { meshParts } from "./mesh-parts.ts";
import type { Part } from "./part.ts";
import { type ShapeParts, shapeParts } from "./shape-parts.ts";
import type { Finish } from "./solids.ts";

const COLLIDER_COLOR = "#3ddc84";
/** The radius in metres of the ball that is drawn for a body whose shape the scene lacks. */
const UNKNOWN_RADIUS = 0.25;
const NOTHING: Part[] = [];

const CIRCLE_SIDES = 32;

/** A circle's outline includes a line from its centre, which shows how it is turned. */
function outlineOf(shape: Shape): Shape {
  const { name } = shape;
  if (shape.type === "box") {
    const [x, y] = [shape.size.x / 2, shape.size.y / 2];
    return {
      name,
      type: "polygon",
      points: [
        { x, y },
        { x: -x, y },
        { x: -x, y: -y },
        { x, y: -y },
      ],
    };
  }
  if (shape.type !== "sphere") return shape;
  const rim = Array.from({ length: CIRCLE_SIDES + 1 }, (_, i) => (i / CIRCLE_SIDES) * 2 * Math.PI);
  const points = rim.map((angle) => ({ x: Math.cos(angle) * shape.radius, y: Math.sin(angle) * shape.radius }));
  return { name, type: "polyline", points: [{ x: 0, y: 0 }, ...points] };
}

/** What decides how the scene's shapes look. */
export interface ShapeStyle {
  /** True if a mirror sends art. Colliders are then wireframes, and a body without a shape is not drawn. */
  hasArt: boolean;
  /** The art is a 2D game's, so a collider is only its outline. */
  isFlat: boolean;
  showsColliders: boolean;
  fixtureFinish: Finish;
  isCrowded: boolean;
  /** For a fixture's lines, which must stand out from the grid. */
  lineColor: string;
}

/** The parts of each shape that a body or a fixture can name: the scene's own, and a mirror's meshes. */
export class Shapes {
  readonly #art: Art;
  readonly #found = { body: new Map<string | undefined, Part[]>(), fixture: new Map<string | undefined, Part[]>() };
  #shapes = new Map<string, { shape: Shape; json: string }>();
  #scene?: Scene;
  #style?: ShapeStyle;

  constructor(art: Art) {
    this.#art = art;
  }

  /** Returns whether anything has changed. */
  update(scene: Scene | undefined, style: ShapeStyle): boolean {
    const isRestyled =
      JSON.stringify([style, scene?.unitsPerMetre]) !== JSON.stringify([this.#style, this.#scene?.unitsPerMetre]);
    if (scene === this.#scene && !isRestyled) return false;
    const before = this.#shapes;
    if (scene !== this.#scene)
      this.#shapes = new Map(scene?.shapes?.map((shape) => [shape.name, { shape, json: JSON.stringify(shape) }]));
    this.#scene = scene;
    this.#style = style;
    for (const name of new Set(["", ...before.keys(), ...this.#shapes.keys()])) {
      if (!isRestyled && before.get(name)?.json === this.#shapes.get(name)?.json) continue;
      for (const role of ["body", "fixture"]) this.#art.changed(`${role} ${name}`, true);
    }
    this.forget();
    return true;
  }

  /** Call it when a look or an asset has changed. */
  forget(): void {
    for (const found of Object.values(this.#found)) found.clear();
  }

  partsOf(name: string | undefined, role: "body" | "fixture" = "body"): Part[] {
    let parts = this.#found[role].get(name);
    if (!parts) {
      parts = this.#find(name, role);
      this.#found[role].set(name, parts);
    }
    return parts;
  }

  #find(name = "", role: "body" | "fixture"): Part[] {
    const art = this.#art;
    const { hasArt, isFlat, showsColliders, fixtureFinish, isCrowded, lineColor } = this.#style as ShapeStyle;
    if (art.looks.has(name)) {
      return art.made("parts", name, () => {
        const look = art.look(name, "mesh");
        return look ? meshParts(art, look) : NOTHING;
      });
    }
    const unitsPerMetre = this.#scene?.unitsPerMetre || 1;
    const known = this.#shapes.get(name)?.shape;
    const isWire = hasArt && known?.collider;
    if (hasArt && (!known || (isWire && !showsColliders))) return NOTHING;
    const shape: Shape = known ?? { name: "", type: "sphere", radius: UNKNOWN_RADIUS * unitsPerMetre };
    const fixtureColor =
      shape.type === "polyline" || (shape.type === "polygon" && shape.filled === false) ? lineColor : FIXTURE_COLOR;
    const tint = cssColor(
      isWire ? COLLIDER_COLOR : (shape.color ?? (role === "body" ? nameColor(shape.name) : fixtureColor)),
    );
    const finish = isWire ? "wire" : role === "body" ? "solid" : fixtureFinish;
    const free = ({ owned }: ShapeParts): void => {
      for (const thing of owned) thing.dispose();
    };
    const make = (last: ShapeParts | undefined): ShapeParts => {
      if (last) free(last);
      return shapeParts(art, isWire && isFlat ? outlineOf(shape) : shape, { tint, finish, isCrowded, unitsPerMetre });
    };
    return art.made("parts", `${role} ${shape.name}`, make, free).parts;
  }
}
