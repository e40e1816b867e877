import type { Scene, Shape } from "../../../shared/protocol/kinds/scene.ts";
import type { Twin } from "../twin.ts";

/** `scene` is sent whole, so a game that makes new shapes all the time must not send it on every step. */
const PERIOD_MS = 250;
/** Shapes that no body has are kept up to this many, since the next bullet is likely to have one of them. */
const SPARE_SHAPES = 256;

type Unnamed<S> = S extends unknown ? Omit<S, "name"> : never;
export type Geometry = Unnamed<Shape>;
export type Fixture = NonNullable<Scene["fixtures"]>[number];
export type MirrorTarget = Pick<Twin, "scene" | "physics" | "now">;

/** Four digits, so that the noise in a computed size makes no new shape. */
const shorten = (_: string, value: unknown): unknown =>
  typeof value === "number" ? Number(value.toPrecision(4)) : value;

/** The `scene` of a mirror: one name for equal shapes, sent when something has changed. */
export class MirroredScene {
  readonly #twin: MirrorTarget;
  readonly #shapes = new Map<string, Shape>();
  #fixtures: readonly Fixture[] = [];
  #named = 0;
  #changed = true;
  #sentT = -Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(twin: MirrorTarget) {
    this.#twin = twin;
  }

  /** The name holds only while some body or fixture has it in every step. */
  nameOf(geometry: Geometry): string {
    const key = JSON.stringify(geometry, shorten);
    let shape = this.#shapes.get(key);
    if (!shape) {
      shape = { name: `${geometry.type}-${this.#named++}`, ...JSON.parse(key) } as Shape;
      this.#shapes.set(key, shape);
      this.#changed = true;
    }
    return shape.name;
  }

  setFixtures(fixtures: readonly Fixture[]): void {
    this.#fixtures = fixtures;
    this.#changed = true;
  }

  /** Call it before each step is sent, with that step's bodies. */
  update(bodies: readonly { shape?: string }[]): void {
    if (!this.#changed) return;
    if (this.#shapes.size > bodies.length + this.#fixtures.length + SPARE_SHAPES) {
      const used = new Set([...bodies, ...this.#fixtures].map(({ shape }) => shape));
      for (const [key, { name }] of this.#shapes) if (!used.has(name)) this.#shapes.delete(key);
    }
    if (this.#twin.now() - this.#sentT >= PERIOD_MS) this.#send();
    else this.#timer ??= setTimeout(() => this.#send(), PERIOD_MS);
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#changed = false;
    this.#sentT = this.#twin.now();
    this.#twin.scene({ shapes: [...this.#shapes.values()], fixtures: this.#fixtures });
  }
}
