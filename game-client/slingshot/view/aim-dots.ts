import type { Sprites } from "../../engine/draw/sprites.ts";
import { Pool } from "../../engine/pool.ts";
import { aimLine, fullImpulse, lengthOf } from "../rules/aim.ts";
import type { Impulse, Tuning } from "../rules/schemas.ts";
import type { Turn } from "../rules/turn.ts";
import { kinds } from "../rules/units.ts";

const SPACING = 0.4;
/** Metres of line: the player's at no power and at full power, and the glimpse that the enemy gives. */
const LENGTH = { least: 2, most: 24, enemy: 3.5 };

/** The dotted line of a shot that is being aimed. It is cast again only when the aim changes. */
export class AimDots {
  readonly #dots = new Pool(Math.ceil(LENGTH.most / SPACING) + 8, () => ({ x: 0, y: 0, bounce: false }));
  #turn?: Turn;
  #aim?: Impulse;

  lay(turn: Turn, aim: Impulse | undefined, tuning: Tuning): void {
    if (turn === this.#turn && aim?.x === this.#aim?.x && aim?.y === this.#aim?.y) return;
    this.#turn = turn;
    this.#aim = aim;
    this.#dots.size = 0;
    const unit = turn.shooter?.unit;
    if (!aim || !unit) return;
    const { side, radius } = kinds[unit.kind];
    const power = lengthOf(aim) / fullImpulse(unit, tuning);
    const corners = aimLine(
      turn,
      aim,
      side === "enemy" ? LENGTH.enemy : LENGTH.least + (LENGTH.most - LENGTH.least) * power,
    );
    let along = radius + SPACING;
    corners.reduce((from, to, i) => {
      const length = Math.hypot(to.x - from.x, to.y - from.y);
      for (; along < length; along += SPACING) {
        this.#add(from.x + ((to.x - from.x) * along) / length, from.y + ((to.y - from.y) * along) / length, false);
      }
      along -= length;
      if (i < corners.length - 1) this.#add(to.x, to.y, true);
      return to;
    });
  }

  /** A pulse runs along the dots as `phase` grows. */
  draw(sprites: Sprites, phase: number): void {
    const unit = this.#turn?.shooter?.unit;
    if (!unit) return;
    const { color, radius } = kinds[unit.kind];
    sprites.at(0, 0);
    for (let i = 0; i < this.#dots.size; i++) {
      const { x, y, bounce } = this.#dots.at(i);
      const near = 1 - (0.75 * i) / this.#dots.size;
      if (bounce) sprites.color(color, near * 0.7).ring(x, y, radius * 0.9, 0.04);
      else sprites.color(0xffffff, near).disc(x, y, 0.045 + 0.03 * near + 0.015 * Math.sin(i - phase));
    }
  }

  #add(x: number, y: number, bounce: boolean): void {
    const dot = this.#dots.take();
    if (!dot) return;
    dot.x = x;
    dot.y = y;
    dot.bounce = bounce;
  }
}
