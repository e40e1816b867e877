import RAPIER, {
  type EventQueue,
  type RigidBody,
  type TempContactForceEvent,
  type World,
} from "@dimforge/rapier2d-deterministic-compat";
import { STEP_MS } from "../../engine/loop.ts";
import type { Outcome } from "./run.ts";
import type { Impulse, Run } from "./schemas.ts";
import { kinds, rounded, sideOf, type Unit } from "./units.ts";
import { addUnit, createWorld } from "./world.ts";

const REST_SPEED_SQUARED = 0.01;
const MAX_TURN_STEPS = 10_000 / STEP_MS;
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
}

/** Rapier's side of a turn. */
interface Simulation {
  world: World;
  events: EventQueue;
  bodies: Map<Piece, RigidBody>;
  byHandle: Map<number, Piece>;
}

/** A contact in the last step. The pieces already show its result. */
export interface Hit {
  piece: Piece;
  /** Absent for a wall or a block. */
  other?: Piece;
  point: Vector;
  /** N·s. */
  impulse: number;
  wounds: { victim: Piece; damage: number; isFatal: boolean }[];
  /** Who received the buff. */
  buffed?: Piece;
}

/**
 * One turn's physics. Each turn has a new world, made from the run alone, so the page, a bot, the enemy's search and
 * the referee all get the same bits from the same shot. Call `free` at the end.
 */
export class Turn {
  readonly pieces: Piece[];
  readonly shooter?: Piece;
  readonly hits: Hit[] = [];
  buff: Run["buff"];
  state: "aiming" | "flying" | "over" = "aiming";
  steps = 0;
  readonly #run: Run;
  /** The buff goes to each unit once a turn, or two that touch would pass it back and forth. */
  readonly #holders: Set<number>;
  /** The last step in which each pair of colliders pressed on each other. */
  readonly #pressedAt = new Map<string, number>();
  #buffSpent = false;
  #simulation?: Simulation;

  constructor(run: Run) {
    this.#run = run;
    this.buff = run.buff;
    this.#holders = new Set([run.buff.holder]);
    this.pieces = run.units
      .filter((unit) => unit.hp > 0)
      .map((unit) => {
        const { x, y } = unit;
        return { unit: { ...unit }, position: { x, y }, previous: { x, y }, velocity: { x: 0, y: 0 } };
      });
    if (run.phase === "fight") this.shooter = this.pieces.find((piece) => piece.unit.id === run.active);
  }

  /** It is built when first needed, since the frame that ends the turn before has enough to do. */
  get simulation(): Simulation {
    if (this.#simulation) return this.#simulation;
    const world = createWorld(this.#run);
    this.#simulation = { world, events: new RAPIER.EventQueue(true), bodies: new Map(), byHandle: new Map() };
    for (const piece of this.pieces) {
      const collider = addUnit(world, piece.unit, this.#run.tuning);
      this.#simulation.bodies.set(piece, collider.parent() as RigidBody);
      this.#simulation.byHandle.set(collider.handle, piece);
    }
    // Rapier's casts find nothing, and its bodies have no mass, before the first step.
    world.step();
    return this.#simulation;
  }

  shoot({ x, y }: Impulse): void {
    if (this.shooter) this.simulation.bodies.get(this.shooter)?.applyImpulse({ x: x / 1000, y: y / 1000 }, true);
    this.state = "flying";
  }

  /** Moves nothing but for a shot in flight. */
  step(): void {
    const { world, events, bodies } = this.simulation;
    if (this.state !== "flying") return;
    this.hits.length = 0;
    world.step(events);
    let moving = false;
    for (const [piece, body] of bodies) if (piece.unit.hp > 0 && this.#follow(piece, body)) moving = true;
    events.drainContactForceEvents(this.#collide);
    for (const { wounds } of this.hits) {
      for (const { victim, isFatal } of wounds) if (isFatal) bodies.get(victim)?.setEnabled(false);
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
    this.#simulation?.events.free();
    this.#simulation?.world.free();
  }

  /** Reads a piece's motion from its body. False if it is at rest. */
  #follow({ position, previous, velocity }: Piece, body: RigidBody): boolean {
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
    const first = this.simulation.byHandle.get(event.collider1());
    const second = this.simulation.byHandle.get(event.collider2());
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
    hit.wounds.push({ victim: touched, damage, isFatal: touched.unit.hp === 0 });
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
