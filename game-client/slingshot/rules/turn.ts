import RAPIER, {
  type Collider,
  type RigidBody,
  type TempContactForceEvent,
  type World,
} from "@dimforge/rapier2d-deterministic-compat";
import { STEP_MS } from "../../engine/loop.ts";
import type { Outcome } from "./run.ts";
import type { Impulse, Run } from "./schemas.ts";
import { kinds, rounded, sideOf, type Unit } from "./units.ts";
import { addUnit, createWorld } from "./world.ts";

export const REST_SPEED_SQUARED = 0.01;
export const MAX_TURN_STEPS = 10_000 / STEP_MS;
/** Damping alone leaves a long, dull crawl, so a slow unit also brakes. */
const BRAKE = { belowSpeedSquared: 4, speedKept: 0.9 };
const MAX_BUFF_LEVEL = 4;
/** The share of the damage that a unit does when the other side has knocked it into its own. */
const KNOCK_ON = 0.5;

export const buffFactor = (level: number): number => 1 + level / 2;

export interface Vector {
  x: number;
  y: number;
}

/** A unit in play. Its `unit` has its HP of this moment, and its place at the start of the turn. */
export interface Piece {
  unit: Unit;
  position: Vector;
  /** Its position one step earlier. */
  previous: Vector;
  velocity: Vector;
  collider: Collider;
  body: RigidBody;
}

/** A contact in the last step. The pieces already show its result. */
export interface Hit {
  piece: Piece;
  /** Absent for a wall or a block. */
  other?: Piece;
  point: Vector;
  /** N·s. */
  impulse: number;
  wounds: { victim: Piece; damage: number }[];
  /** Who received the buff. */
  buffed?: Piece;
}

/**
 * One turn's physics. Each turn has a new world, made from the run alone, so the page, a bot, the enemy's search and
 * the referee all get the same bits from the same shot. Call `free` at the end.
 */
export class Turn {
  readonly world: World;
  readonly pieces: Piece[];
  readonly shooter?: Piece;
  readonly hits: Hit[] = [];
  buff: Run["buff"];
  state: "aiming" | "flying" | "over" = "aiming";
  steps = 0;
  readonly #run: Run;
  readonly #events = new RAPIER.EventQueue(true);
  readonly #byHandle: Map<number, Piece>;
  /** The buff goes to each unit once a turn, or two that touch would pass it back and forth. */
  readonly #holders: Set<number>;
  /** The last step in which each pair of colliders pressed on each other. */
  readonly #pressedAt = new Map<string, number>();
  #buffSpent = false;

  constructor(run: Run) {
    this.#run = run;
    this.buff = run.buff;
    this.#holders = new Set([run.buff.holder]);
    this.world = createWorld(run);
    this.pieces = run.units
      .filter((unit) => unit.hp > 0)
      .map((unit) => {
        const collider = addUnit(this.world, unit, run.tuning);
        const { x, y } = unit;
        const motion = { position: { x, y }, previous: { x, y }, velocity: { x: 0, y: 0 } };
        return { unit: { ...unit }, ...motion, collider, body: collider.parent() as RigidBody };
      });
    this.#byHandle = new Map(this.pieces.map((piece) => [piece.collider.handle, piece]));
    if (run.phase === "fight") this.shooter = this.pieces.find((piece) => piece.unit.id === run.active);
    // Rapier's casts find nothing, and its bodies have no mass, before the first step.
    this.world.step();
  }

  shoot({ x, y }: Impulse): void {
    this.shooter?.body.applyImpulse({ x: x / 1000, y: y / 1000 }, true);
    this.state = "flying";
  }

  /** Does nothing but for a shot in flight. */
  step(): void {
    if (this.state !== "flying") return;
    this.hits.length = 0;
    this.world.step(this.#events);
    let moving = false;
    for (const piece of this.pieces) if (piece.unit.hp > 0 && this.#follow(piece)) moving = true;
    this.#events.drainContactForceEvents(this.#collide);
    for (const { wounds } of this.hits) {
      for (const { victim } of wounds) if (victim.unit.hp === 0) victim.body.setEnabled(false);
    }
    if (++this.steps === MAX_TURN_STEPS || !moving) this.state = "over";
  }

  outcome(): Outcome {
    const units = this.#run.units.map((unit) => {
      const piece = this.pieces.find((candidate) => candidate.unit.id === unit.id);
      return piece ? { ...piece.unit, x: rounded(piece.position.x), y: rounded(piece.position.y) } : unit;
    });
    return { units, buff: this.#buffSpent ? { ...this.buff, level: 1 } : this.buff };
  }

  free(): void {
    this.#events.free();
    this.world.free();
  }

  /** Reads a piece's motion from its body. False if it is at rest. */
  #follow({ body, position, previous, velocity }: Piece): boolean {
    previous.x = position.x;
    previous.y = position.y;
    body.translation(position);
    body.linvel(velocity);
    const speedSquared = velocity.x * velocity.x + velocity.y * velocity.y;
    if (speedSquared > 0 && speedSquared < BRAKE.belowSpeedSquared && this.#run.tuning.damping > 0) {
      velocity.x *= BRAKE.speedKept;
      velocity.y *= BRAKE.speedKept;
      body.setLinvel(velocity, true);
    }
    return speedSquared > REST_SPEED_SQUARED;
  }

  readonly #collide = (event: TempContactForceEvent): void => {
    const first = this.#byHandle.get(event.collider1());
    const second = this.#byHandle.get(event.collider2());
    const piece = first ?? second;
    // Rapier reports nearly half of a bounce's force again in the next step, although no velocity changes then.
    const pair = `${event.collider1()} ${event.collider2()}`;
    const repeated = this.#pressedAt.get(pair) === this.steps - 1;
    this.#pressedAt.set(pair, this.steps);
    if (!piece || repeated) return;
    // The force points from the first collider to the second.
    const toward = event.maxForceDirection();
    const reach = kinds[piece.unit.kind].radius * (first ? 1 : -1);
    const point = { x: piece.previous.x + toward.x * reach, y: piece.previous.y + toward.y * reach };
    const impulse = (event.totalForceMagnitude() * STEP_MS) / 1000;
    const hit: Hit = { piece, other: first && second, point, impulse, wounds: [] };
    this.hits.push(hit);
    if (!first || !second || first.unit.hp === 0 || second.unit.hp === 0) return;
    this.#touch(first, second, hit);
    this.#touch(second, first, hit);
  };

  /** Only the side that is not shooting gets hurt. Friends pass the buff, on either side's turn. */
  #touch({ unit }: Piece, touched: Piece, hit: Hit): void {
    const friendly = sideOf(unit) === sideOf(touched.unit);
    const holds = this.buff.holder === unit.id;
    if (friendly && holds && !this.#holders.has(touched.unit.id)) {
      this.#holders.add(touched.unit.id);
      this.buff = { holder: touched.unit.id, level: Math.min(MAX_BUFF_LEVEL, this.buff.level + 1) };
      hit.buffed = touched;
    }
    if (!this.shooter || sideOf(touched.unit) === sideOf(this.shooter.unit)) return;
    const factor = friendly ? KNOCK_ON : unit.attack * (holds ? buffFactor(this.buff.level) : 1);
    const damage = Math.round(hit.impulse * factor);
    if (damage === 0) return;
    if (holds && !friendly) this.#buffSpent = true;
    touched.unit.hp = Math.max(0, touched.unit.hp - damage);
    hit.wounds.push({ victim: touched, damage });
  }
}

/** Plays a shot from start to end at once. */
export function simulate(run: Run, impulse: Impulse): Outcome {
  const turn = new Turn(run);
  turn.shoot(impulse);
  while (turn.state === "flying") turn.step();
  const outcome = turn.outcome();
  turn.free();
  return outcome;
}
