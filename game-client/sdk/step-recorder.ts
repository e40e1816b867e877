import { protocolLimits } from "../../shared/protocol/limits.ts";
import { BODY_STRIDE, type BodyIdentity, writeBody } from "../../shared/protocol/physics/body-frame.ts";
import type { Channel, RecordedStep } from "./orders.ts";
import { Tape } from "./tape.ts";
import type { BodyInput, ContactInput, PhysicsInput } from "./twin.ts";

const { maxBodies, maxStepsPerBatch } = protocolLimits;
/** No step waits longer than this. */
const BATCH_MS = 100;
/** A step this far into a batch is its last: at 50 or 60 Hz the next would come too late. */
const LAST_STEP_MS = 75;

const copyContact = ({ a, b, point, impulse }: ContactInput) => ({
  a: a ?? undefined,
  b: b ?? undefined,
  point: point ? { x: point.x, y: point.y, z: point.z ?? undefined } : undefined,
  impulse: impulse ?? undefined,
});

/** Copies physics steps on the game's thread, and hands them over in batches. */
export class StepRecorder {
  readonly #channel: Channel;
  readonly #tape = new Tape();
  #steps: RecordedStep[] = [];
  #roster: BodyIdentity[] = [];
  /** Where the last whole step ends, in case a malformed body threw in the middle of one. */
  #recorded = 0;
  #lastT = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  record({ t: givenT, step, bodies, contacts }: PhysicsInput): void {
    const count = Math.min(bodies.length, maxBodies);
    if (count < bodies.length) this.#channel.lose("overLimit", `A step's bodies past ${maxBodies} are left out.`);
    this.#tape.length = this.#recorded;
    const at = this.#tape.extend(count * BODY_STRIDE);
    const { numbers } = this.#tape;
    let sameRoster = count === this.#roster.length;
    for (let i = 0; i < count; i++) {
      const body = bodies[i] as BodyInput;
      const known = this.#roster[i];
      sameRoster &&= known?.id === body.id && known.shape === body.shape && known.label === body.label;
      writeBody(body, numbers, at + i * BODY_STRIDE);
    }

    const t = Math.max(this.#lastT, Number.isFinite(givenT) ? (givenT ?? 0) : this.#channel.now());
    const recorded: RecordedStep = { t, step: step ?? undefined, contacts: contacts?.map(copyContact) ?? [] };
    if (!sameRoster) {
      this.#roster = bodies.slice(0, count).map(({ id, shape, label }, i) => {
        const known = this.#roster[i];
        return known?.id === id && known.shape === shape && known.label === label ? known : { id, shape, label };
      });
      recorded.roster = this.#roster;
    }
    this.#steps.push(recorded);
    this.#recorded = this.#tape.length;
    this.#lastT = t;

    if (t - (this.#steps[0]?.t ?? t) >= LAST_STEP_MS || this.#steps.length === maxStepsPerBatch) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const steps = this.#steps;
    if (steps.length === 0) return;
    const numbers = this.#tape.cut(this.#recorded);
    this.#steps = [];
    this.#recorded = 0;
    this.#channel.send({ type: "steps", t: this.#channel.now(), steps, numbers });
  }
}
