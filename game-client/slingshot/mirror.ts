import type { Twin } from "playtwin/sdk";
import { slabsOf, wallsOf } from "./rules/arena.ts";
import { blocksOf } from "./rules/run.ts";
import type { Run } from "./rules/schemas.ts";
import type { Hit, Piece, Turn } from "./rules/turn.ts";
import { kinds } from "./rules/units.ts";

const SLAB_COLOR = "#566089";
const NO_CONTACTS: never[] = [];

export const cssColor = (rgb: number): string => `#${rgb.toString(16).padStart(6, "0")}`;

const unitShapes = Object.entries(kinds).map(([name, { radius, color }]) => {
  return { name, type: "sphere" as const, radius, color: cssColor(color) };
});

function sceneOf(run: Run) {
  const slabs = [...wallsOf(0.3), ...slabsOf(blocksOf(run))].map(({ x, y, width, height }) => {
    const shape = { name: `${width} by ${height}`, type: "box" as const, size: { x: width, y: height, z: 0.6 } };
    return { shape: { ...shape, color: SLAB_COLOR }, position: { x, y } };
  });
  return {
    shapes: [...unitShapes, ...new Map(slabs.map(({ shape }) => [shape.name, shape])).values()],
    fixtures: slabs.map(({ shape, position }) => ({ shape: shape.name, position })),
  };
}

/** The SDK copies at once, so a body can share its vectors with its piece from step to step. */
function bodyOf({ unit, position, velocity }: Piece) {
  return { id: unit.id, shape: unit.kind, label: `${kinds[unit.kind].name} ${unit.hp} HP`, position, velocity };
}

const contactOf = ({ piece, other, point, impulse }: Hit) => ({ a: piece.unit.id, b: other?.unit.id, point, impulse });

/** Tells the twin what the arena holds, and each fixed step where the units are. */
export class Mirror {
  readonly #twin: Pick<Twin, "scene" | "physics">;
  #sceneJson = "";
  #bodies: ReturnType<typeof bodyOf>[] = [];
  #step = 0;

  constructor(twin: Pick<Twin, "scene" | "physics">) {
    this.#twin = twin;
  }

  beginTurn(turn: Turn): void {
    this.#bodies = turn.pieces.map(bodyOf);
  }

  showArena(run: Run): void {
    const scene = sceneOf(run);
    const json = JSON.stringify(scene);
    if (json !== this.#sceneJson) this.#twin.scene(scene);
    this.#sceneJson = json;
  }

  step({ pieces, hits }: Turn, t: number): void {
    // HP changes only in a hit.
    if (hits.length > 0) this.#bodies = pieces.filter(({ unit }) => unit.hp > 0).map(bodyOf);
    const contacts = hits.length > 0 ? hits.map(contactOf) : NO_CONTACTS;
    this.#twin.physics({ t, step: this.#step++, bodies: this.#bodies, contacts });
  }
}
