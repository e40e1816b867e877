import { connect } from "playtwin/sdk";
import { z } from "zod";
import type { DeviceOptions } from "../engine/connection.ts";
import { Loop, STEP_MS, type System } from "../engine/loop.ts";
import { newSeed } from "../engine/random.ts";
import { Stall } from "../engine/stall.ts";
import {
  type Direction,
  directions,
  hasLost,
  hasWon,
  type Move,
  makeMove,
  newPosition,
  type Position,
  stateOf,
} from "./rules.ts";
import { type Config, configSchema, type Save, setBoardSchema } from "./schemas.ts";
import { chooseMove } from "./strategy.ts";

/** What a page shows. A bot has none. */
export interface Watcher {
  /** `move` is absent when the whole board was replaced. */
  changed(move?: Move): void;
  blocked(direction: Direction): void;
  ended(outcome: "won" | "lost"): void;
  configured(): void;
}

const autoplaySchema = z.object({
  on: z.boolean().default(true),
  movesPerSecond: z.number().min(0.1).max(50).default(2),
});

/** 2048 with its twin, the same in a page and in a bot. */
export class Game2048 implements System {
  readonly twin;
  readonly loop: Loop;
  position: Position;
  config: Config;
  watcher?: Watcher;
  /** 0 while autoplay is off. */
  #movesPerSecond = 0;
  /** The share of the wait for the next automatic move that has passed. */
  #moveDue = 0;

  constructor(deviceOptions: DeviceOptions, save?: Save) {
    const stall = new Stall(() => this.twin.profiler);
    this.twin = connect({
      ...deviceOptions,
      game: "2048",
      config: configSchema,
      onConfig: (config) => this.#configure(config),
      commands: {
        restart: { description: "Start a new game", run: () => this.restart() },
        move: {
          description: "Slide the tiles",
          args: z.object({ direction: z.enum(directions) }),
          run: ({ direction }) => ({ moved: this.move(direction) }),
        },
        setBoard: {
          description: "Replace the board",
          args: setBoardSchema,
          run: ({ cells, score }) =>
            this.#replace("setBoard", { seed: newSeed(), turn: 0, cols: Math.sqrt(cells.length), cells, score }),
        },
        autoplay: {
          description: "Let the game play itself, or stop that",
          args: autoplaySchema,
          run: ({ on, movesPerSecond }) => this.autoplay(on ? movesPerSecond : 0),
        },
        stall: stall.command,
      },
    });
    this.config = this.twin.config;
    this.loop = new Loop(this.twin);
    this.loop.add(this);
    this.loop.add(stall);
    this.position = save?.position ?? this.#deal();
    this.#publish(save ? { move: "resume", resumes: save.session } : { move: "start" });
  }

  restart(): void {
    this.#replace("start", this.#deal());
  }

  /** Acts at once, not at the next frame, so that the twin follows sooner and a hidden tab still obeys. */
  move(direction: Direction): boolean {
    const before = this.position;
    const move = makeMove(before, direction, this.config.fourChance);
    if (!move) {
      this.watcher?.blocked(direction);
      return false;
    }
    this.position = move.position;
    this.#publish({ move: direction, slides: move.slides, spawn: move.spawn });
    this.watcher?.changed(move);
    const { winningTile } = this.config;
    if (hasWon(this.position, winningTile) && !hasWon(before, winningTile)) this.#end("won");
    if (hasLost(this.position)) this.#end("lost");
    return true;
  }

  /** 0 stops it. */
  autoplay(movesPerSecond: number): void {
    this.#movesPerSecond = movesPerSecond;
    // Devices that start together should not move in step.
    this.#moveDue = movesPerSecond > 0 ? Math.random() : 0;
  }

  fixedUpdate(): void {
    this.#moveDue += (this.#movesPerSecond * STEP_MS) / 1000;
  }

  ai(): void {
    if (this.#moveDue < 1) return;
    this.#moveDue %= 1;
    const direction = chooseMove(this.position);
    if (direction) this.move(direction);
    else this.restart();
  }

  #deal(): Position {
    return newPosition(newSeed(), this.config.size, this.config.fourChance);
  }

  #configure(config: Config): void {
    const resized = config.size !== this.config.size && config.size !== this.position.cols;
    this.config = config;
    this.loop.frameCap = config.frameCap;
    if (resized) this.restart();
    this.watcher?.configured();
  }

  #replace(move: "start" | "setBoard", position: Position): void {
    this.position = position;
    this.#publish({ move });
    this.watcher?.changed();
  }

  /** The position's `seed` and `turn` go along for the referee; the console ignores them. */
  #publish(cause: { move: string; resumes?: string } & Partial<Pick<Move, "slides" | "spawn">>): void {
    this.twin.board({ ...this.position, state: stateOf(this.position, this.config.winningTile), ...cause });
  }

  #end(outcome: "won" | "lost"): void {
    this.twin.event(outcome, { score: this.position.score, moves: this.position.turn });
    this.watcher?.ended(outcome);
  }
}
