import type { Body, Composite, Constraint, Engine, Pair, Vector } from "matter-js";
import type { FlatColliders } from "../flat/colliders.ts";
import type { Geometry } from "../rapier/mirrored-scene.ts";
import type { MatterEngine, MatterMirrorOptions } from "./matter-types.ts";

/** Matter's velocities are in pixels per sixtieth of a second. */
const PER_SECOND = 60;
/** A constraint is a line this long, which is scaled to its length. */
const LINE_LENGTH = 100;
const LINE: Geometry = {
  type: "polyline",
  points: [
    { x: 0, y: 0 },
    { x: LINE_LENGTH, y: 0 },
  ],
};
const STATIC_COLOR = "#8a93a6";
const DEFAULT_LABEL = /^((Rectangle|Circle|Polygon|Trapezoid) )?Body$/;
/** Collisions that no one reads are dropped past this many. */
const MAX_WAITING_CONTACTS = 10_000;

type Listener = (event: { pairs: Pair[] }) => void;

/** Does what `Matter.Events.on` does, which the SDK cannot import. Returns the function that stops it. */
export function listen(engine: MatterEngine, name: string, listener: Listener, comesFirst = false): () => void {
  const owner = engine as { events?: Record<string, Listener[] | undefined> };
  owner.events ??= {};
  const others = owner.events[name] ?? [];
  owner.events[name] = comesFirst ? [listener, ...others] : [...others, listener];
  return () => {
    if (owner.events?.[name]) owner.events[name] = owner.events[name].filter((one) => one !== listener);
  };
}

/** Converts a point of the world to the space of a body at `origin` that is turned by `angle`. */
function within({ x, y }: Vector, origin: Vector, angle: number): Vector {
  const [dx, dy, cos, sin] = [x - origin.x, y - origin.y, Math.cos(angle), Math.sin(angle)];
  return { x: dx * cos + dy * sin, y: dy * cos - dx * sin };
}

function outlineOf(part: Body, { angle, isStatic }: Body): Geometry {
  const fill = part.render?.fillStyle;
  const color = isStatic ? STATIC_COLOR : typeof fill === "string" && fill !== "transparent" ? fill : undefined;
  const points = part.vertices.map((vertex) => within(vertex, part.position, angle));
  const radius = part.circleRadius ?? 0;
  // Check the points too, since a game may have moved a circle's centre of mass, or replaced its vertices.
  const isRound = radius > 0 && points.every(({ x, y }) => Math.abs(Math.hypot(x, y) - radius) < 0.1);
  return isRound ? { type: "sphere", radius, color } : { type: "polygon", points, color };
}

/** Estimates the impulse, in mass times pixels a second, from the speeds just before the solver parts the bodies. */
function impulseOf({ collision: { parentA, parentB, normal }, restitution, isSensor }: Pair): number | undefined {
  const speed =
    (parentA.velocity.x - parentB.velocity.x) * normal.x + (parentA.velocity.y - parentB.velocity.y) * normal.y;
  const impulse = (Math.abs(speed) * PER_SECOND * (1 + restitution)) / (parentA.inverseMass + parentB.inverseMass);
  return isSensor || !Number.isFinite(impulse) ? undefined : Number(impulse.toPrecision(4));
}

/** Reads an engine's bodies, constraints and collisions. */
export class MatterReader {
  readonly stop: () => void;
  readonly #engine: Engine;
  readonly #filter: MatterMirrorOptions["filter"];
  /** What each part was like when its outline was last read. A new object here serves as a new `version`. */
  readonly #forms = new WeakMap<Body, Vector & { area: number; isStatic: boolean }>();
  readonly #contacts: Parameters<FlatColliders["contact"]>[] = [];

  constructor(engine: MatterEngine, { filter, contacts = true }: MatterMirrorOptions = {}) {
    this.#engine = engine as Engine;
    this.#filter = filter;
    this.stop = listen(
      engine,
      "collisionStart",
      ({ pairs }) => {
        for (const pair of contacts && this.#contacts.length < MAX_WAITING_CONTACTS ? pairs : []) {
          const { parentA, parentB, supports: [point] = [] } = pair.collision;
          this.#contacts.push([parentA, parentB, point ? { x: point.x, y: point.y } : undefined, impulseOf(pair)]);
        }
      },
      true,
    );
  }

  /** Adds the world as it is, and the collisions that have begun since the last call. */
  read(colliders: FlatColliders): void {
    this.#readComposite(this.#engine.world, colliders);
    for (const contact of this.#contacts.splice(0))
      if (this.#isWanted(contact[0] as Body) && this.#isWanted(contact[1] as Body)) colliders.contact(...contact);
  }

  #isWanted(object: Body | Constraint): boolean {
    return this.#filter?.(object) !== false;
  }

  #readComposite({ bodies, constraints, composites }: Composite, colliders: FlatColliders): void {
    for (const body of bodies) if (this.#isWanted(body)) this.#readBody(body, colliders);
    for (const constraint of constraints) if (this.#isWanted(constraint)) readConstraint(constraint, colliders);
    for (const composite of composites) this.#readComposite(composite, colliders);
  }

  #readBody(body: Body, colliders: FlatColliders): void {
    const { position, angle, velocity, parts, isStatic, isSleeping, isSensor } = body;
    const perSecond = isSleeping ? 0 : PER_SECOND;
    const isCompound = parts.length > 1;
    colliders.add(body, {
      label: labelOf(body),
      x: position.x,
      y: position.y,
      angle,
      vx: isStatic ? undefined : velocity.x * perSecond,
      vy: velocity.y * perSecond,
      state: { static: isStatic, sleeping: isSleeping, sensor: isSensor },
      outline: isCompound ? undefined : () => outlineOf(body, body),
      version: isCompound ? undefined : this.#formOf(body, body),
    });
    // The first part is the hull of the others.
    for (const part of isCompound ? parts.slice(1) : []) {
      const [outline, version] = [(): Geometry => outlineOf(part, body), this.#formOf(part, body)];
      colliders.add(part, {
        label: labelOf(part),
        parent: body,
        ...within(part.position, position, angle),
        outline,
        version,
      });
    }
  }

  #formOf(part: Body, { angle, isStatic }: Body): object {
    const known = this.#forms.get(part);
    const { x, y } = within(part.vertices[0] ?? part.position, part.position, angle);
    if (
      known?.area === part.area &&
      known.isStatic === isStatic &&
      Math.abs(known.x - x) + Math.abs(known.y - y) < 0.01
    )
      return known;
    const form = { x, y, area: part.area, isStatic };
    this.#forms.set(part, form);
    return form;
  }
}

const labelOf = ({ label }: Body): string | undefined => (DEFAULT_LABEL.test(label) ? undefined : label);

function readConstraint(constraint: Constraint, colliders: FlatColliders): void {
  const { label, bodyA, bodyB, pointA, pointB, length, stiffness } = constraint;
  // A mouse's constraint has no second end while it holds nothing.
  if (!(bodyA || pointA) || !(bodyB || pointB) || !(bodyA || bodyB)) return;
  const along = (axis: "x" | "y", body: Body | null, point?: Vector): number =>
    (body?.position[axis] ?? 0) + (point?.[axis] ?? 0);
  const [x, y] = [along("x", bodyA, pointA), along("y", bodyA, pointA)];
  const [dx, dy] = [along("x", bodyB, pointB) - x, along("y", bodyB, pointB) - y];
  const pose = { x, y, angle: Math.atan2(dy, dx), scaleX: Math.hypot(dx, dy) / LINE_LENGTH };
  const state = { constraint: true, length, stiffness };
  colliders.add(constraint, { label: label === "Constraint" ? undefined : label, ...pose, state, outline: () => LINE });
}
