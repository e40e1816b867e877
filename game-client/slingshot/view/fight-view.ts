import type { Stage } from "../../engine/draw/stage.ts";
import type { System } from "../../engine/loop.ts";
import { reducedMotion } from "../../engine/page/dom.ts";
import { Tweens } from "../../engine/tweens.ts";
import type { Slingshot } from "../game.ts";
import type { Hit, Piece } from "../rules/turn.ts";
import { kinds } from "../rules/units.ts";
import { AimDots } from "./aim-dots.ts";
import { Camera } from "./camera.ts";
import { Effects } from "./effects.ts";
import { Figure } from "./figure.ts";
import { Sling } from "./sling.ts";

const HP_DRAIN_MS = 260;

/** Draws a fight, and takes the player's aim. */
export class FightView implements System {
  readonly camera: Camera;
  readonly sling: Sling;
  readonly #game: Slingshot;
  readonly #stage: Stage;
  readonly #tweens = new Tweens(reducedMotion);
  readonly #effects: Effects;
  readonly #dots = new AimDots();
  #figures: Figure[] = [];
  /** Drives what idles, such as the ring around the shooter. */
  #clockS = 0;

  constructor(game: Slingshot, stage: Stage, isFree: () => boolean) {
    this.#game = game;
    this.#stage = stage;
    this.camera = new Camera(stage, this.#tweens);
    this.sling = new Sling(game, this.camera, isFree);
    this.#effects = new Effects(this.#tweens, this.camera);
    for (const system of [this.sling, this.#effects, this]) game.loop.add(system);
  }

  /** Takes up the pieces of a new turn. With `afresh` they make an entrance. */
  cast(afresh: boolean): void {
    if (afresh) {
      this.#tweens.finish();
      this.#figures = [];
    }
    for (const piece of this.#game.match.turn.pieces) this.#figureOf(piece).piece = piece;
  }

  shot(): void {
    const { shooter } = this.#game.match.turn;
    if (shooter) this.#effects.launch(this.#figureOf(shooter));
  }

  hit(hit: Hit): void {
    this.#effects.hit(hit, (piece) => this.#figureOf(piece));
  }

  afterPhysics(): void {
    for (const piece of this.#game.match.turn.pieces) this.#effects.trail(piece);
  }

  update(frameMs: number): void {
    const { match, computer } = this.#game;
    if (!reducedMotion()) this.#clockS += frameMs / 1000;
    this.#tweens.update(frameMs);
    const aim = match.shooting ? undefined : (this.sling.aim ?? computer.aim);
    this.#dots.lay(match.turn, aim, match.run.tuning);
    for (const figure of this.#figures) {
      figure.lookAlong(aim && figure.piece === match.turn.shooter ? aim : figure.piece.velocity);
      figure.shownHp += (figure.piece.unit.hp - figure.shownHp) * Math.min(1, frameMs / HP_DRAIN_MS);
    }
  }

  lateUpdate(frameMs: number): void {
    this.camera.follow(frameMs, this.sling.power);
  }

  draw(blend: number): void {
    const { sprites } = this.#stage;
    const { roll } = this.camera;
    const { shooter, state, buff } = this.#game.match.turn;
    this.#dots.draw(sprites, this.#clockS * 9);
    for (const figure of this.#figures) {
      figure.place(blend);
      if (figure.piece === shooter && state === "aiming") this.#markShooter(figure);
      if (figure.alpha > 0) figure.drawBody(sprites, roll);
    }
    this.#effects.particles.draw(sprites, blend);
    for (const figure of this.#figures) {
      if (figure.alpha === 0) continue;
      if (figure.piece.unit.id === buff.holder) figure.drawBuff(sprites, roll, buff.level, this.#clockS * 3);
      figure.drawHp(sprites, roll);
    }
    this.#effects.numbers.draw(sprites, roll);
    this.sling.draw(sprites);
  }

  #markShooter({ x, y, piece }: Figure): void {
    const { radius, color } = kinds[piece.unit.kind];
    const sprites = this.#stage.sprites.at(x, y).light(color, 0.35);
    sprites.disc(0, 0, radius + 0.3, 0.45);
    sprites.color(0xffffff, 0.9).ring(0, 0, radius + 0.24 + 0.05 * Math.sin(this.#clockS * 5), 0.045);
  }

  #figureOf(piece: Piece): Figure {
    const known = this.#figures.find((figure) => figure.piece.unit.id === piece.unit.id);
    if (known) return known;
    const figure = Object.assign(new Figure(piece), { scale: 0 });
    this.#tweens.scale(figure, 1, 300 + 70 * this.#figures.push(figure));
    return figure;
  }
}
