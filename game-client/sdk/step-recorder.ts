import { protocolLimits } from "../../shared/protocol/limits.ts";
import { BODY_STRIDE, type BodyIdentity, writeBody } from "../../shared/protocol/physics/body-frame.ts";
import type { Channel, RecordedStep } from "./orders.ts";
import { Tape } from "./tape.ts";
import type { BodyInput, ContactInput, PhysicsInput } from "./twin.ts";

const { maxBodies, maxStepsPerBatch } = protocolLimits;
/**
 * How long a batch is open: five steps at 50 Hz, and six at 60. A timer ends it, between two frames, because a worker
 * that is woken can take the core from under the frame for milliseconds.
 */
const BATCH_MS = 90;
const MAX_SPAN_MS = 100;
/** No session lasts so long, and the console would refuse this step and all that follow it. */
const MAX_T = 1e12;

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
  /** Absent until the uplink has been given one. */
  #roster?: BodyIdentity[];
  /** Where the last whole step ends, in case a malformed body threw in the middle of one. */
  #recorded = 0;
  #lastT = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  record({ t: givenT, step, bodies, contacts }: PhysicsInput): void {
    const t = Math.max(this.#lastT, typeof givenT === "number" && givenT < MAX_T ? givenT : this.#channel.now());
    // The timer is late, or the game's clock is faster than its own.
    if (t - (this.#steps[0]?.t ?? t) >= MAX_SPAN_MS || this.#steps.length === maxStepsPerBatch) this.flush();
    const count = Math.min(bodies.length, maxBodies);
    if (count < bodies.length) this.#channel.lose("overLimit", `A step's bodies past ${maxBodies} are left out.`);
    this.#tape.length = this.#recorded;
    const at = this.#tape.extend(count * BODY_STRIDE);
    const { numbers } = this.#tape;
    const roster = this.#roster ?? [];
    let sameRoster = count === this.#roster?.length;
    for (let i = 0; i < count; i++) {
      const body = bodies[i] as BodyInput;
      const known = roster[i];
      sameRoster &&= known?.id === body.id && known.shape === body.shape && known.label === body.label;
      writeBody(body, numbers, at + i * BODY_STRIDE);
    }

    const recorded: RecordedStep = { t, step: step ?? undefined, contacts: contacts?.map(copyContact) ?? [] };
    if (!sameRoster) {
      this.#roster = bodies.slice(0, count).map(({ id, shape, label }, i) => {
        const known = roster[i];
        return known?.id === id && known.shape === shape && known.label === label ? known : { id, shape, label };
      });
      recorded.roster = this.#roster;
    }
    this.#steps.push(recorded);
    this.#recorded = this.#tape.length;
    this.#lastT = t;
    this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const steps = this.#steps;
    if (steps.length === 0) return;
    this.#tape.length = this.#recorded;
    this.#steps = [];
    this.#recorded = 0;
    const sent = this.#channel.send({ type: "steps", t: this.#channel.now(), steps, numbers: this.#tape.rewind() });
    if (!sent) this.#roster = undefined;
  }
}
