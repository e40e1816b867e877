import type { Stage } from "../engine/draw/stage.ts";
import { FloatingNumbers } from "../engine/floating-numbers.ts";
import type { System } from "../engine/loop.ts";
import { reducedMotion } from "../engine/page/dom.ts";
import { type Effect, Particles } from "../engine/particles.ts";
import { Actor, Tweens } from "../engine/tweens.ts";
import { boardColors, DIGIT_COLOR, type Theme, tileColor } from "./palette.ts";
import type { Direction, Move, Position } from "./rules.ts";
import type { Config } from "./schemas.ts";

/** World units. A cell is 1, and the origin is the board's centre. */
const TILE = 0.88;
const RIM = 0.09;
const MARGIN = 0.16;
const GLOWS_FROM = 128;

const MERGE: Effect = { look: "chip", count: 7, speed: 4.2, size: 0.1, lifeMs: 520, gravity: 5 };
const CONFETTI: Effect = { look: "chip", count: 9, speed: 3, size: 0.12, lifeMs: 1500, gravity: 5 };
const FIREWORK: Effect = { look: "spark", count: 3, speed: 7, size: 0.08, lifeMs: 600, onEnd: CONFETTI };

class Tile extends Actor {
  label = "";
  value = 0;
  color = 0;
}

/** Draws the board. It follows the game and never holds it up: a move that comes early cuts the last one short. */
export class BoardView implements System {
  readonly #stage: Stage;
  readonly #tweens = new Tweens(reducedMotion);
  readonly #particles = new Particles(reducedMotion);
  readonly #numbers = new FloatingNumbers(reducedMotion);
  readonly #board = new Actor();
  #tiles = new Map<number, Tile>();
  #cols = 0;
  #painted = "";
  #wasMoving = true;

  constructor(stage: Stage) {
    this.#stage = stage;
  }

  paint(cols: number, theme: Theme): void {
    if (this.#painted === `${cols} ${theme}`) return;
    this.#painted = `${cols} ${theme}`;
    this.#cols = cols;
    const colors = boardColors[theme];
    const side = cols + 2 * (RIM + MARGIN);
    this.#stage.paintBackdrop(side, side, colors.ground, (pen) => {
      const square = (x: number, y: number, size: number, radius: number, color: string): void => {
        pen.fillStyle = color;
        pen.beginPath();
        pen.roundRect(x - size / 2, y - size / 2, size, size, radius);
        pen.fill();
      };
      square(0, -0.05, cols + 2 * RIM, 0.26, colors.shadow);
      square(0, 0, cols + 2 * RIM, 0.26, colors.board);
      for (let i = 0; i < cols * cols; i++) square(this.#x(i), this.#y(i), TILE, 0.15, colors.socket);
    });
  }

  deal(position: Position): void {
    this.#tweens.finish();
    this.#lay(position);
    for (const tile of this.#tiles.values()) this.#grow(tile);
  }

  slide({ position, slides, spawn }: Move, { tweenMs, ease }: Config): void {
    this.#tweens.finish();
    const before = this.#tiles;
    const arrived = new Map([...before].filter(([index]) => !slides.some(({ from }) => from === index)));
    const merged: number[] = [];
    let last: ReturnType<Tweens["move"]> | undefined;
    for (const { from, to } of slides) {
      const tile = before.get(from);
      if (!tile) continue;
      if (arrived.has(to)) merged.push(to);
      arrived.set(to, tile);
      last = this.#tweens.move(tile, this.#x(to), this.#y(to), tweenMs, ease);
    }
    last?.onComplete(() => {
      this.#lay(position);
      for (const [index, tile] of this.#tiles) {
        if (index === spawn.index) this.#grow(tile);
        if (merged.includes(index)) this.#burst(tile);
      }
    });
  }

  refuse(direction: Direction): void {
    const sideways = direction === "left" || direction === "right";
    this.#tweens.shake(this.#board, sideways ? 0.05 : 0, sideways ? 0 : 0.05, 220);
  }

  celebrate(): void {
    for (let value = 8; value <= 2048; value *= 2) this.#particles.emit(FIREWORK, 0, 0, tileColor(value));
  }

  physics(): void {
    this.#particles.step();
  }

  update(frameMs: number): void {
    this.#tweens.update(frameMs);
    this.#numbers.update(frameMs);
  }

  lateUpdate(): void {
    const side = this.#cols + 2 * (RIM + MARGIN);
    this.#stage.fit(side, side);
  }

  render(blend: number): void {
    const moving = this.#tweens.busy || this.#particles.count > 0 || this.#numbers.count > 0;
    // A board at rest costs a phone's battery nothing.
    if (!moving && !this.#wasMoving && !this.#stage.stale) return;
    this.#wasMoving = moving;
    for (const tile of this.#tiles.values()) this.#drawTile(tile);
    this.#particles.draw(this.#stage.sprites, blend);
    this.#numbers.draw(this.#stage.sprites);
    this.#stage.draw();
  }

  #drawTile({ x, y, scale, punch, color, value, label }: Tile): void {
    const sprites = this.#stage.sprites.at(x + this.#board.shakeX, y + this.#board.shakeY, 0, scale + punch);
    if (value >= GLOWS_FROM) sprites.color(color, 0.5).box(0, 0, TILE, TILE, 0.2, 0.13);
    sprites.color(color).box(0, 0, TILE, TILE, 0.15);
    sprites.color(DIGIT_COLOR, 0.32).box(0, 0, TILE, TILE, 0.15);
    sprites.color(color).box(0, 0.03, TILE, TILE - 0.06, 0.15);
    sprites.color(0xffffff, 0.35).box(0, 0.03, TILE, TILE - 0.06, 0.15, 0, 0.018);
    sprites.color(DIGIT_COLOR).text(label, 0, 0.03, Math.min(0.44, 0.7 / sprites.widthEm(label)));
  }

  #lay({ cells }: Position): void {
    this.#tiles = new Map();
    cells.forEach((value, index) => {
      const look = { x: this.#x(index), y: this.#y(index), value, label: `${value}`, color: tileColor(value) };
      if (value) this.#tiles.set(index, Object.assign(new Tile(), look));
    });
    this.#stage.stale = true;
  }

  #grow(tile: Tile): void {
    tile.scale = 0;
    this.#tweens.scale(tile, 1, 180);
  }

  #burst(tile: Tile): void {
    this.#tweens.punch(tile, 0.22);
    this.#particles.emit(MERGE, tile.x, tile.y, tile.color);
    if (tile.value < GLOWS_FROM) return;
    this.#numbers.show(`+${tile.value}`, tile.x, tile.y, 0.3, 0xffffff);
    this.#tweens.shake(this.#board, 0.03, 0.03);
  }

  #x(index: number): number {
    return (index % this.#cols) - (this.#cols - 1) / 2;
  }

  #y(index: number): number {
    return (this.#cols - 1) / 2 - Math.floor(index / this.#cols);
  }
}
