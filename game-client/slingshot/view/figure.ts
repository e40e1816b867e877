import type { Sprites } from "../../engine/draw/sprites.ts";
import { Actor } from "../../engine/tweens.ts";
import { buffFactor, type Piece, type Vector } from "../rules/turn.ts";
import { kinds } from "../rules/units.ts";

export const GOLD = 0xffc857;
const INK = 0x15172b;
const BAR = { width: 0.86, height: 0.26 };

/** How a unit looks. It outlasts its piece, which is new each turn, so that its tweens run on. */
export class Figure extends Actor {
  piece: Piece;
  /** Radians, in the world. */
  gaze: number;
  /** The HP that its bar shows, which drains toward the real one. */
  shownHp: number;
  /** Its `alpha` is the white of a hit. */
  readonly flash = Object.assign(new Actor(), { alpha: 0 });

  constructor(piece: Piece) {
    super();
    this.piece = piece;
    this.shownHp = piece.unit.hp;
    this.gaze = kinds[piece.unit.kind].side === "player" ? 0 : Math.PI;
  }

  lookAlong({ x, y }: Vector): void {
    if (x * x + y * y > 0.25) this.gaze = Math.atan2(y, x);
  }

  /** Stands between the last two fixed steps. */
  place(blend: number): void {
    const { previous, position } = this.piece;
    this.x = previous.x + (position.x - previous.x) * blend + this.shakeX;
    this.y = previous.y + (position.y - previous.y) * blend + this.shakeY;
  }

  /** Enemies have horns and frown, so that colour is not all that tells the sides apart. */
  drawBody(sprites: Sprites, roll: number): void {
    const { x, y, alpha } = this;
    const { radius, color, side } = kinds[this.piece.unit.kind];
    const size = radius * (this.scale + this.punch);
    sprites.at(x, y, roll, size, alpha).color(0, 0.45).disc(0, -0.22, 1, 0.3);
    for (let horn = -1; side === "enemy" && horn <= 1; horn += 2) {
      sprites
        .at(x, y, roll + horn * 0.62, size, alpha)
        .color(0xffe9d6)
        .box(0, 0.98, 0.28, 0.66, 0.14);
    }
    sprites.at(x, y, roll, size, alpha).color(color).disc(0, 0, 1);
    sprites.color(INK, 0.3).disc(0, 0, 1).color(color).disc(0, 0.09, 0.88);
    sprites.color(0xffffff, 0.35).disc(-0.3, 0.46, 0.26, 0.22);

    const towardX = Math.cos(this.gaze - roll);
    const towardY = Math.sin(this.gaze - roll);
    for (let eye = -1; eye <= 1; eye += 2) {
      const eyeX = eye * 0.34 + towardX * 0.16;
      const eyeY = 0.1 + towardY * 0.14;
      sprites.at(x, y, roll, size, alpha).color(0xffffff).disc(eyeX, eyeY, 0.28);
      sprites.color(INK).disc(eyeX + towardX * 0.1, eyeY + towardY * 0.1, 0.15);
      if (side === "player") continue;
      sprites
        .at(x, y, roll + eye * 0.45, size, alpha)
        .color(INK)
        .box(eyeX + eye * 0.12, eyeY + 0.08, 0.56, 0.16, 0.08);
    }
    if (this.flash.alpha > 0) sprites.at(x, y, 0, size, alpha).color(0xffffff, this.flash.alpha).disc(0, 0, 1);
  }

  drawHp(sprites: Sprites, roll: number): void {
    const { hp, maxHp, kind } = this.piece.unit;
    const y = -kinds[kind].radius - BAR.height * 0.85;
    sprites.at(this.x, this.y, roll, this.scale, this.alpha);
    sprites.color(INK, 0.9).box(0, y, BAR.width + 0.06, BAR.height + 0.06, 0.11);
    const [draining, left] = [(BAR.width * this.shownHp) / maxHp, (BAR.width * hp) / maxHp];
    sprites.color(0xffffff, 0.7).box((draining - BAR.width) / 2, y, draining, BAR.height, 0.08);
    sprites.color(kinds[kind].side === "player" ? 0x15945f : 0xc2304d);
    sprites.box((left - BAR.width) / 2, y, left, BAR.height, 0.08);
    sprites.color(0xffffff).text(`${hp}`, 0, y, 0.25);
  }

  /** One spark circles it for each level. */
  drawBuff(sprites: Sprites, roll: number, level: number, turned: number): void {
    const { radius } = kinds[this.piece.unit.kind];
    for (let spark = 0; spark < level; spark++) {
      sprites.at(this.x, this.y, turned + (spark * 2 * Math.PI) / level, this.scale, this.alpha);
      sprites
        .light(GOLD, 0.6)
        .disc(radius + 0.13, 0, 0.12, 0.1)
        .color(0xfff3c4)
        .disc(radius + 0.13, 0, 0.06);
    }
    sprites
      .at(this.x, this.y, roll, this.scale, this.alpha)
      .color(GOLD)
      .ring(0, 0, radius + 0.04, 0.05);
    sprites.text(`×${buffFactor(level)}`, 0, radius + 0.36, 0.32);
  }
}
