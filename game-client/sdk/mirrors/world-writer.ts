import type { BodyDetails, BodyIdentity } from "../../../shared/kinds/physics/body-frame.ts";
import { protocolLimits } from "../../../shared/protocol/limits.ts";
import type { Look } from "../../../shared/world/looks.ts";
import { MOVE_STRIDE, Move, type WorldChanges } from "../recorded-steps.ts";
import type { StepRecorder } from "../step-recorder.ts";
import { Tape } from "../tape.ts";

/** A step with more new things than this is handed over at once, since cloning a batch of such steps takes too long. */
const MANY_CHANGES = 100;
/** A world in which nothing changes still sends a step this often, so that keyframes can be made. */
const STILL_PERIOD_MS = 1000;
/** Steps go on for this long after a change, since a value gets full precision only in a batch in which it rests. */
const SETTLING_MS = 600;

/** A pose in the plane. */
export interface FlatPose {
  x: number;
  y: number;
  angle: number;
  scaleX: number;
  scaleY: number;
}

const noChanges = (): WorldChanges => ({ bodies: [], details: [], paints: [], looks: [], moves: 0 });

/** Hands out numbers from 0 up, and reuses those that are given back. */
class Slots {
  used = 0;
  readonly #free: number[] = [];

  take(): number {
    return this.#free.pop() ?? this.used++;
  }

  giveBack(slot: number): void {
    this.#free.push(slot);
  }

  get taken(): number {
    return this.used - this.#free.length;
  }
}

/** Collects a mirror's bodies and looks, for any game engine. Only their changes leave the game's thread. */
export class WorldWriter {
  readonly #steps: StepRecorder;
  readonly #handles = new Slots();
  readonly #lookSlots = new Slots();
  readonly #moves = new Tape();
  #changes: WorldChanges = { ...noChanges(), anew: true };
  #changedT = -Infinity;
  #committedT = -Infinity;

  constructor(steps: StepRecorder) {
    this.#steps = steps;
  }

  get roomForBodies(): number {
    return protocolLimits.maxBodies - this.#handles.taken;
  }

  /** Adds a body, and returns its handle. The body appears once `move` has placed it. */
  join(identity: BodyIdentity): number {
    const handle = this.#handles.take();
    this.identify(handle, identity);
    return handle;
  }

  identify(handle: number, identity: BodyIdentity): void {
    this.#changes.bodies.push([handle, identity]);
  }

  leave(handle: number): void {
    this.#changes.bodies.push([handle, undefined]);
    this.#left.push(handle);
  }

  /** Handles are free again only after the step, whose moves and details may still name them. */
  readonly #left: number[] = [];

  /** `pose` is position, rotation and scale. */
  move(handle: number, pose: Float64Array, visible: boolean, digits: number): void {
    const at = this.#beginMove(handle, visible, digits, false);
    const { numbers } = this.#moves;
    for (let i = 0; i < 10; i++) numbers[at + Move.position + i] = pose[i] as number;
  }

  moveFlat(handle: number, pose: FlatPose, visible: boolean, digits: number): void {
    const at = this.#beginMove(handle, visible, digits, true);
    const { numbers } = this.#moves;
    numbers[at + Move.position] = pose.x;
    numbers[at + Move.position + 1] = pose.y;
    numbers[at + Move.rotation] = pose.angle;
    numbers[at + Move.scale] = pose.scaleX;
    numbers[at + Move.scale + 1] = pose.scaleY;
  }

  /** `field` is one of `Paint`. */
  paint(handle: number, field: number, value: number): void {
    this.#changes.paints.push(handle, field, value);
  }

  detail(handle: number, details: BodyDetails | undefined): void {
    this.#changes.details.push([handle, details]);
  }

  takeLookSlot(): number {
    return this.#lookSlots.take();
  }

  /** Sets the look in a slot. Undefined frees the slot. */
  look(slot: number, look: Look | undefined): void {
    if (slot < protocolLimits.maxLooks) this.#changes.looks.push([slot, look]);
    if (!look) this.#lookSlots.giveBack(slot);
  }

  /** Sends the step, unless the world has long stood still. */
  endStep(t: number): void {
    const { bodies, details, paints, looks, moves } = this.#changes;
    const hasChanges = moves + bodies.length + details.length + paints.length + looks.length > 0;
    if (hasChanges) this.#changedT = t;
    const isDue = t > this.#committedT && (t - this.#changedT < SETTLING_MS || t - this.#committedT >= STILL_PERIOD_MS);
    if (hasChanges || isDue) this.#commit(t);
  }

  #beginMove(handle: number, visible: boolean, digits: number, isFlat: boolean): number {
    const at = this.#moves.extend(MOVE_STRIDE);
    const { numbers } = this.#moves;
    numbers[at + Move.handle] = handle;
    numbers[at + Move.visible] = visible ? 1 : 0;
    numbers[at + Move.digits] = digits;
    numbers[at + Move.flat] = isFlat ? 1 : 0;
    this.#changes.moves++;
    return at;
  }

  #commit(t: number): void {
    const changes = this.#changes;
    this.#committedT = t;
    this.#changes = noChanges();
    for (const handle of this.#left.splice(0)) this.#handles.giveBack(handle);
    this.#steps.recordChanges(t, changes, this.#moves.rewind());
    if (changes.bodies.length + changes.details.length + changes.looks.length > MANY_CHANGES) this.#steps.flush();
  }
}
