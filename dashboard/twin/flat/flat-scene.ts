import { Box3, type Matrix4, Vector3 } from "three";
import type { BodyFrame } from "../../../shared/kinds/physics/body-frame.ts";
import type { Lens } from "../../../shared/kinds/physics.ts";
import { flatLookName } from "../../../shared/world/paint.ts";
import type { Placement } from "../../../shared/world/placement.ts";
import { numbersIn } from "../art/apply-values.ts";
import type { Art } from "../art/art.ts";
import { after, boundsBy, inverse, pointBy, toMatrix4 } from "./affine.ts";
import { type Figure, figureOf, squareOf } from "./figures.ts";
import { type Item, Layout } from "./layout.ts";
import { itemAt } from "./picking.ts";

const SQUARE = squareOf();
const AFFINE_PLACES = [0, 1, 4, 5, 12, 13];

/** The part of a world that a 2D game's mirror sends. */
export class FlatScene {
  /** Absent in any other world. */
  layout?: Layout;
  readonly #art: Art;
  readonly #figures = new Map<number, Figure | undefined>();

  constructor(art: Art) {
    this.#art = art;
  }

  /**
   * Lays out a step. Each body's matrix is moved to where the main camera shows it, so that guides also follow a HUD or
   * a parallax layer.
   */
  setMoment(step: BodyFrame, placement: Placement): void {
    const [width = 0, height = 0] = numbersIn(this.#art.looks.setting?.values, "screen") ?? [];
    this.layout = width > 0 && height > 0 ? new Layout(step, placement, width, height) : undefined;
    if (!this.layout) return;
    const toWorld = inverse(this.layout.toScreen);
    for (const [slot, place] of this.layout.places.entries()) {
      const inWorld = place && after(toWorld, place);
      for (let i = 0; inWorld && i < 6; i++)
        placement.matrices[slot * 16 + (AFFINE_PLACES[i] as number)] = inWorld[i] as number;
    }
  }

  /** Call it when a look or an asset has changed. */
  forget(): void {
    this.#figures.clear();
  }

  readonly figureOf = ({ paint: { look } }: Pick<Item, "paint">): Figure | undefined => {
    if (!look) return SQUARE;
    if (!this.#figures.has(look)) {
      const [art, name] = [this.#art, flatLookName(look)];
      const make = (): Figure | undefined => {
        const flat = art.look(name, "flat");
        return flat && figureOf(art, flat);
      };
      this.#figures.set(look, art.looks.has(name) ? art.made("figure", name, make) : undefined);
    }
    return this.#figures.get(look);
  };

  /** The slot of the topmost body at a point of the world, or -1. */
  slotAt(point: { x: number; y: number }, isPlayer: boolean): number {
    const { passes = [], toScreen } = this.layout ?? {};
    const [x, y] = toScreen ? pointBy(toScreen, point.x, point.y) : [0, 0];
    const shown = passes.filter(({ viewport: [left, top, right, bottom], isInset }) =>
      isPlayer ? x >= left && x <= right && y >= top && y <= bottom : !isInset,
    );
    return (
      itemAt(
        shown.flatMap(({ items }) => items),
        this.figureOf,
        x,
        y,
      )?.slot ?? -1
    );
  }

  /** The box around what the player sees. */
  screenBox(): Box3 | undefined {
    if (!this.layout) return undefined;
    const [left, top, right, bottom] = boundsBy(inverse(this.layout.toScreen), this.layout.screen);
    return new Box3(new Vector3(left, top), new Vector3(right, bottom));
  }

  /** A camera that sees just the game's screen. */
  playerCamera(): { matrix: Matrix4; lens: Lens; screenAspect: number } | undefined {
    if (!this.layout) return undefined;
    const [, , width, height] = this.layout.screen;
    const [a, b, c, d, x, y] = after(inverse(this.layout.toScreen), [1, 0, 0, 1, width / 2, height / 2]);
    const [across, down] = [Math.hypot(a, b), Math.hypot(c, d)];
    const lens = { height: height * down, aspect: (width * across) / (height * down) };
    return {
      matrix: toMatrix4([a / across, b / across, c / down, d / down, x, y]),
      lens,
      screenAspect: width / height,
    };
  }
}
