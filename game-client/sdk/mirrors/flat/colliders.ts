import type { Body, Contact } from "../../../../shared/kinds/physics.ts";
import type { MirrorHost } from "../mirror-host.ts";
import { type Geometry, MirroredScene } from "../rapier/mirrored-scene.ts";
import { PIXEL_SPACE } from "./pixel-space.ts";

/** One body of a 2D physics engine, in pixels and seconds. */
export interface FlatCollider {
  label?: string;
  /** The key of the body that this is a part of. The pose is then relative to that body. */
  parent?: object;
  x: number;
  y: number;
  angle?: number;
  scaleX?: number;
  vx?: number;
  vy?: number;
  state?: Body["state"];
  /** The outline around its position, read again whenever `version` changes. A body made of parts has none. */
  outline?(): Geometry;
  version?: unknown;
}

interface Known {
  body: Body;
  version?: unknown;
  step: number;
}

/** Rounds to a hundredth of a pixel, so that nearly equal outlines become one shape. */
const round = (_: string, value: unknown): unknown =>
  typeof value === "number" ? Math.round(value * 100) / 100 : value;

/** Sends a 2D game's physics bodies as plain steps. The twin draws them solid, or as outlines over a mirror's art. */
export class FlatColliders {
  readonly #host: MirrorHost;
  readonly #scene: MirroredScene;
  readonly #known = new WeakMap<object, Known>();
  #bodies: Body[] = [];
  #contacts: Contact[] = [];
  #serials = 0;
  #step = 1;

  constructor(host: MirrorHost) {
    const { channel } = host;
    const now = (): number => channel.now();
    const scene = (value: object): unknown =>
      channel.send({ type: "json", kind: "scene", t: now(), json: JSON.stringify(value) });
    this.#host = host;
    this.#scene = new MirroredScene({ scene, now }, PIXEL_SPACE);
    host.steps.inPixels = true;
  }

  /** Call it for each body of a step. */
  add(
    key: object,
    { label, parent, x, y, angle = 0, scaleX, vx, vy = 0, state, outline, version }: FlatCollider,
  ): void {
    const known = this.#of(key);
    const { body } = known;
    // The scene drops a shape that a step does not use, so a body that missed a step must add its shape again.
    if (known.step !== this.#step - 1 || known.step === 0 || version !== known.version) {
      const json = outline && JSON.stringify({ ...outline(), collider: true }, round);
      body.shape = json && this.#scene.entryOf(json, 0, () => JSON.parse(json)).shape.name;
    }
    known.version = version;
    known.step = this.#step;
    body.label = label;
    body.parent = parent && this.#of(parent).body.id;
    body.position.x = x;
    body.position.y = y;
    body.angle = angle;
    body.scale = scaleX === undefined ? undefined : { x: scaleX, y: 1 };
    body.velocity = vx === undefined ? undefined : { x: vx, y: vy };
    body.state = state;
    this.#bodies.push(body);
  }

  /** Notes that two bodies have begun to touch. Without `b`, body `a` has met the world's edge or a tile. */
  contact(a: object, b: object | undefined, point?: { x: number; y: number }, impulse?: number): void {
    const at = point && { x: point.x, y: point.y };
    this.#contacts.push({ a: this.#of(a).body.id, b: b && this.#of(b).body.id, point: at, impulse });
  }

  /** Ends the step. */
  send(): void {
    const [bodies, contacts] = [this.#bodies, this.#contacts];
    [this.#bodies, this.#contacts] = [[], []];
    this.#scene.update(bodies);
    this.#host.steps.record({ step: this.#step++, bodies, contacts });
  }

  /** Sends the scene now, if it has shapes that are not yet sent. */
  flush(): void {
    this.#scene.flush();
  }

  #of(key: object): Known {
    const known = this.#known.get(key) ?? { body: { id: `c${++this.#serials}`, position: { x: 0, y: 0 } }, step: 0 };
    this.#known.set(key, known);
    return known;
  }
}
