import type { Sprites } from "../../engine/draw/sprites.ts";
import type { System } from "../../engine/loop.ts";
import { isPlainKey, keyDirections } from "../../engine/page/dom.ts";
import type { Drag, DragHandlers } from "../../engine/page/drag.ts";
import type { Slingshot } from "../game.ts";
import { impulseOf, powerOf } from "../rules/aim.ts";
import type { Impulse } from "../rules/schemas.ts";
import type { Camera } from "./camera.ts";
import { GOLD } from "./figure.ts";

const FULL_PULL_PX = 120;
const KEY_TURN = { radians: Math.PI / 60, fine: Math.PI / 360 };
const KEY_PULL = 0.05;

/** The player's aim: a floating joystick that is pulled back from wherever the press began, or the keyboard. */
export class Sling implements System, DragHandlers {
  /** The shot that letting go would take, and its power. There is none inside the dead zone. */
  aim?: Impulse;
  power = 0;
  readonly #game: Slingshot;
  readonly #camera: Camera;
  readonly #isFree: () => boolean;
  #drag?: Drag;
  /** In the world. `pull` is 1 at full stretch. */
  #held?: { angle: number; pull: number };
  /** Latched by the event, for the next frame. */
  #released = false;

  /** `isFree` is false while something else, such as the editor, has the input. */
  constructor(game: Slingshot, camera: Camera, isFree: () => boolean) {
    this.#game = game;
    this.#camera = camera;
    this.#isFree = isFree;
    addEventListener("keydown", (event) => this.#press(event));
  }

  get mayShoot(): boolean {
    const { match, computer } = this.#game;
    return this.#isFree() && match.turn.shooter !== undefined && !match.shooting && !computer.hasTurn;
  }

  get holding(): boolean {
    return this.#held !== undefined;
  }

  start(drag: Drag): void {
    this.#drag = drag;
  }

  end(): void {
    this.#readDrag();
    this.#released = this.#drag !== undefined;
    this.#drag = undefined;
  }

  cancel(): void {
    this.#drag = undefined;
    this.#held = undefined;
  }

  input(): void {
    this.#readDrag();
    const { run, turn } = this.#game.match;
    const held = this.mayShoot ? this.#held : undefined;
    this.power = held ? powerOf(held.pull, run.tuning.deadZone) : 0;
    this.aim = undefined;
    if (held && turn.shooter && this.power > 0) {
      const direction = { x: Math.cos(held.angle), y: Math.sin(held.angle) };
      const aim = impulseOf(direction, this.power, turn.shooter.unit, run.tuning);
      if (aim.x !== 0 || aim.y !== 0) this.aim = aim;
    }
    if (this.#released && this.aim) this.#game.match.shoot(this.aim);
    if (this.#released || !held) this.#held = undefined;
    this.#released = false;
  }

  draw(sprites: Sprites): void {
    if (!this.#drag || !this.#held) return;
    const { x, y } = this.#camera.toWorld(this.#drag.startX, this.#drag.startY);
    const pull = Math.min(1, this.#held.pull);
    const color = this.aim ? GOLD : 0xffffff;
    sprites.at(x, y, this.#held.angle, FULL_PULL_PX * this.#camera.metresPerPx);
    sprites.color(0xffffff, 0.16).ring(0, 0, 1, 0.015).disc(0, 0, this.#game.match.run.tuning.deadZone);
    sprites.color(color, 0.55).box(-pull / 2, 0, pull, 0.11 - 0.06 * pull, 1);
    sprites.color(color, 0.9).disc(-pull, 0, 0.14);
  }

  #readDrag(): void {
    if (!this.#drag) return;
    const right = this.#drag.startX - this.#drag.x;
    const up = this.#drag.y - this.#drag.startY;
    this.#held = { angle: Math.atan2(up, right) + this.#camera.roll, pull: Math.hypot(right, up) / FULL_PULL_PX };
  }

  #press(event: KeyboardEvent): void {
    if (!this.mayShoot || !isPlainKey(event)) return;
    if (event.key === "Escape") this.cancel();
    const direction = keyDirections.get(event.code);
    // Until there is an aim, these keys still press the button that has the focus.
    const shoots = this.#held !== undefined && (event.code === "Space" || event.key === "Enter");
    if (!direction && !shoots) return;
    event.preventDefault();
    this.#released ||= shoots;
    this.#held ??= { angle: 0, pull: 1 };
    const turn = event.shiftKey ? KEY_TURN.fine : KEY_TURN.radians;
    if (direction === "left") this.#held.angle += turn;
    if (direction === "right") this.#held.angle -= turn;
    if (direction === "up") this.#held.pull = Math.min(1, this.#held.pull + KEY_PULL);
    if (direction === "down") this.#held.pull = Math.max(0, this.#held.pull - KEY_PULL);
  }
}
