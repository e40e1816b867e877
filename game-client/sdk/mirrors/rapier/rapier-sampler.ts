import type { Body, Contact } from "../../../../shared/kinds/physics.ts";
import { ColliderShape, type ShapeOutlets } from "./collider-shape.ts";
import type { Fixture, MirrorTarget } from "./mirrored-scene.ts";
import type { RapierCollider, RapierMirrorOptions, RapierWorld } from "./rapier-types.ts";

/** Some changes of a shape are costly to find, so each collider is checked for them once in this many steps. */
const THOROUGH_STEPS = 16;

interface Mirrored {
  collider: RapierCollider;
  serial: number;
  body: Body;
  shape: ColliderShape;
  /** Its pose when it was last sent as a fixture. */
  fixedPose?: number;
  /** The last step in which it was seen, and the last in which it was awake. */
  step: number;
  awakeStep: number;
  /** The last step in which it touched each other collider. */
  touched: Map<Mirrored, number>;
}

function describeByUserData(collider: RapierCollider): { label?: string; color?: string } {
  const { label, color } = Object(collider.parent()?.userData);
  return { label, color: typeof color === "string" ? color : undefined };
}

/** A hash of the pose, which almost surely changes whenever the pose does. */
const poseKey = ({ position: p, angle = 0, rotation: q }: Body): number =>
  p.x +
  p.y * Math.E +
  (p.z ?? 0) * Math.PI +
  angle * Math.LN10 +
  (q ? q.x * Math.LN2 + q.y * Math.SQRT2 + q.z * 7.1 : 0);

/** Returns the function that sends the world as one step: fixed colliders as fixtures, and the others as bodies. */
export function rapierSampler(
  world: RapierWorld,
  twin: MirrorTarget,
  outlets: ShapeOutlets,
  options: RapierMirrorOptions = {},
): () => void {
  const { describe = describeByUserData, contacts: sendsContacts = true } = options;
  const { scene } = outlets;
  const known = new WeakMap<RapierCollider, Mirrored>();
  const colliders: RapierCollider[] = [];
  const bodies: Body[] = [];
  const fixed: Body[] = [];
  const awake: Mirrored[] = [];
  let fixedCount = 0;
  let serials = 0;
  let step = 0;

  function update(collider: RapierCollider): Mirrored {
    let mirrored = known.get(collider);
    if (!mirrored) {
      const { label, color } = describe(collider) ?? {};
      // Rapier's handle would read as 5e-324, and a number could clash with a Three.js id, so ids are like "c1".
      const body = { id: `c${++serials}`, label, position: collider.translation() };
      const shape = new ColliderShape(collider, outlets, color, typeof collider.rotation() !== "number");
      mirrored = { collider, serial: serials, body, shape, step: 0, awakeStep: 0, touched: new Map() };
      known.set(collider, mirrored);
    }
    const { body, shape, serial } = mirrored;
    body.position = collider.translation(body.position);
    const rotation = collider.rotation(body.rotation);
    if (typeof rotation === "number") body.angle = rotation;
    else body.rotation = rotation;
    if (mirrored.step !== step - 1) shape.forget();
    const name = shape.name((step + serial) % THOROUGH_STEPS === 0);
    if (name !== body.shape) mirrored.fixedPose = undefined;
    body.shape = name;
    mirrored.step = step;
    return mirrored;
  }

  /** Adds only the contacts that begin, since those of a resting pile would be many times the bytes of its bodies. */
  function newContacts(one: Mirrored, contacts: Contact[]): void {
    colliders.length = 0;
    world.contactPairsWith(one.collider, (other) => colliders.push(other));
    for (const collider of colliders) {
      const other = known.get(collider);
      if (!other || (other.awakeStep === step && other.serial < one.serial)) continue;
      const contact: Contact = { a: one.body.id, b: other.fixedPose === undefined ? other.body.id : undefined };
      let impulse = 0;
      world.contactPair(one.collider, collider, (manifold) => {
        for (let i = manifold.numContacts() - 1; i >= 0; i--) impulse += manifold.contactImpulse(i);
        if (impulse > 0 && !one.touched.has(other)) contact.point ??= manifold.solverContactPoint(0) ?? undefined;
      });
      if (impulse === 0) continue;
      if (!one.touched.has(other)) contacts.push({ ...contact, impulse: Number(impulse.toPrecision(4)) });
      one.touched.set(other, step);
    }
    for (const [other, lastStep] of one.touched) if (lastStep < step) one.touched.delete(other);
  }

  return () => {
    step++;
    for (const list of [colliders, bodies, fixed, awake]) list.length = 0;
    world.forEachCollider((collider) => colliders.push(collider));
    let fixturesChanged = false;
    for (const collider of colliders) {
      if (!collider.isEnabled()) continue;
      const mirrored = update(collider);
      const { body } = mirrored;
      const parent = collider.parent();
      const fixedPose = !parent || parent.isFixed() ? poseKey(body) : undefined;
      fixturesChanged ||= fixedPose !== mirrored.fixedPose;
      mirrored.fixedPose = fixedPose;
      (fixedPose === undefined ? bodies : fixed).push(body);
      if (!parent || fixedPose !== undefined) continue;
      body.velocity = parent.linvel(body.velocity);
      if (!sendsContacts || parent.isSleeping()) continue;
      mirrored.awakeStep = step;
      awake.push(mirrored);
    }
    if (fixturesChanged || fixed.length !== fixedCount) scene.setFixtures(fixed.flatMap(toFixture));
    fixedCount = fixed.length;
    const contacts: Contact[] = [];
    for (const mirrored of awake) newContacts(mirrored, contacts);
    scene.update(bodies);
    twin.physics({ step, bodies, contacts });
  };
}

const toFixture = ({ shape, position, angle, rotation }: Body): Fixture[] =>
  shape ? [{ shape, position, angle, rotation }] : [];
