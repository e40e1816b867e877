import type { Scene, Shape } from "../../../../shared/kinds/scene.ts";
import type { Twin } from "../../twin.ts";
import type { Art } from "../art/art-queue.ts";

/** `scene` is sent whole, so a game that makes new shapes all the time must not send it on every step. */
const PERIOD_MS = 250;
/** Up to this many unused light shapes are kept, since the next bullet is likely to use one of them. */
const SPARE_SHAPES = 256;
/**
 * Weights count a shape's numbers. A `light` shape always goes into the scene. Others do only up to `heaviest` each,
 * and `together` in all.
 */
export const WEIGHTS = { light: 150, heaviest: 3000, together: 12_000 };

type Unnamed<S> = S extends unknown ? Omit<S, "name"> : never;
export type Geometry = Unnamed<Shape>;
export type Fixture = NonNullable<Scene["fixtures"]>[number];
export type MirrorTarget = Pick<Twin, "scene" | "physics" | "now">;

export interface Entry {
  shape: Shape;
  weight: number;
  /** Once this art is encoded, its model replaces `shape` in the scene. */
  art?: Art;
}

/** Cuts numbers to the seven digits that a float32 holds. */
const shorten = (_: string, value: unknown): unknown =>
  typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(7)) : value;

function toShape({ shape, art }: Entry): Shape {
  const asset = art?.files?.[0]?.name;
  return asset ? { name: shape.name, type: "model", asset, color: shape.color, collider: true } : shape;
}

/** The `scene` of a mirror: one name for equal shapes, sent when something has changed. */
export class MirroredScene {
  readonly #twin: Pick<MirrorTarget, "scene" | "now">;
  readonly #space?: Scene;
  readonly #entries = new Map<unknown, Entry>();
  #fixtures: readonly Fixture[] = [];
  #named = 0;
  #changed = true;
  #sentT = -Infinity;
  #timer?: ReturnType<typeof setTimeout>;

  /** Give `space` for a world that is not in metres with Y up. */
  constructor(twin: Pick<MirrorTarget, "scene" | "now">, space?: Pick<Scene, "unitsPerMetre" | "yDown">) {
    this.#twin = twin;
    this.#space = space;
  }

  /** Whether a shape can go into the scene itself instead of an asset. A known shape stays where it is. */
  hasRoomFor(key: unknown, weight: number): boolean {
    const known = this.#entries.get(key);
    if (known || weight <= WEIGHTS.light) return !known?.art;
    let total = weight;
    for (const entry of this.#entries.values()) if (!entry.art && entry.weight > WEIGHTS.light) total += entry.weight;
    return total <= WEIGHTS.together;
  }

  /** `build` runs only for a new key. The name stays valid only while some body or fixture uses it in every step. */
  entryOf(key: unknown, weight: number, build: () => Geometry): Entry {
    let entry = this.#entries.get(key);
    if (!entry) {
      entry = { shape: { name: `collider-${this.#named++}`, ...JSON.parse(JSON.stringify(build(), shorten)) }, weight };
      this.#entries.set(key, entry);
      this.#changed = true;
    }
    return entry;
  }

  setFixtures(fixtures: readonly Fixture[]): void {
    this.#fixtures = fixtures;
    this.#changed = true;
  }

  /** Call it before each step is sent, with that step's bodies. */
  update(bodies: readonly { shape?: string }[]): void {
    if (!this.#changed) return;
    const used = new Set([...bodies, ...this.#fixtures].map(({ shape }) => shape));
    const isCrowded = this.#entries.size > used.size + SPARE_SHAPES;
    for (const [key, { shape, weight }] of this.#entries) {
      if (!used.has(shape.name) && (isCrowded || weight > WEIGHTS.light)) this.#entries.delete(key);
    }
    if (this.#twin.now() - this.#sentT >= PERIOD_MS) this.#send();
    else this.sendSoon();
  }

  sendSoon(): void {
    this.#timer ??= setTimeout(() => this.#send(), PERIOD_MS);
  }

  flush(): void {
    if (this.#timer) this.#send();
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#changed = false;
    this.#sentT = this.#twin.now();
    this.#twin.scene({ ...this.#space, shapes: [...this.#entries.values()].map(toShape), fixtures: this.#fixtures });
  }
}
