import { STEP_MS, type System } from "../engine/loop.ts";
import { pick } from "../engine/random.ts";
import type { Match } from "./match.ts";
import type { Planner } from "./planner.ts";
import { openSlots, upgradesOf } from "./rules/run.ts";
import type { Impulse, Run } from "./rules/schemas.ts";
import { sideOf } from "./rules/units.ts";

/** So that a watcher can follow: how long it shows its aim, and how long it looks at any other choice. */
const WIND_UP_STEPS = 500 / STEP_MS;
const CHOICE_STEPS = 1500 / STEP_MS;

/** Plays the enemy's turns, and with `autoplay` the player's part too. */
export class Computer implements System {
  autoplay = false;
  /** The shot that it is about to take. */
  aim?: Impulse;
  readonly #match: Match;
  readonly #planner: Planner;
  readonly #restart: () => void;
  /** The run that it is thinking about. Any action replaces the run, and so ends the thought. */
  #subject?: Run;
  #poll?: ReturnType<Planner>;
  #waitedSteps = 0;

  constructor(match: Match, planner: Planner, restart: () => void) {
    this.#match = match;
    this.#planner = planner;
    this.#restart = restart;
  }

  get hasTurn(): boolean {
    const { shooter } = this.#match.turn;
    return this.autoplay || (shooter !== undefined && sideOf(shooter.unit) === "enemy");
  }

  fixedUpdate(): void {
    this.#waitedSteps++;
  }

  ai(): void {
    const match = this.#match;
    const subject = this.hasTurn && !match.shooting ? match.run : undefined;
    if (subject !== this.#subject) {
      this.#subject = subject;
      this.#poll = subject?.phase === "fight" ? this.#planner(subject) : undefined;
      this.#waitedSteps = 0;
      this.aim = undefined;
    }
    if (this.aim) {
      if (this.#waitedSteps >= WIND_UP_STEPS) match.shoot(this.aim);
    } else if (this.#poll) {
      this.aim = this.#poll();
      this.#waitedSteps = 0;
    } else if (subject && this.#waitedSteps >= CHOICE_STEPS) {
      this.#choose(subject);
    }
  }

  #choose(run: Run): void {
    if (run.phase === "map") this.#match.enter(pick(openSlots(run), Math.random));
    else if (run.phase === "reward") this.#match.upgrade(pick([...upgradesOf(run).keys()], Math.random));
    else this.#restart();
  }
}
