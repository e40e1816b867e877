import { type BodyDetails, type BodyIdentity, cameraBody } from "../../shared/kinds/physics/body-frame.ts";
import { protocolLimits } from "../../shared/protocol/limits.ts";
import { isStateValue, stateOf } from "../../shared/world/state.ts";
import { appendBody } from "./body-tape.ts";
import { type CameraInput, isCamera, withoutMisfits } from "./misfits.ts";
import type { Channel } from "./orders.ts";
import type { PlainStep, RecordedStep, WorldChanges } from "./recorded-steps.ts";
import { Tape } from "./tape.ts";
import type { BodyInput, ContactInput, PhysicsInput } from "./twin.ts";

const { maxBodies, maxCameras, maxMorphs, maxStepsPerBatch } = protocolLimits;
/**
 * How long a batch is open: five steps at 50 Hz, and six at 60. A timer ends it between two frames, because waking the
 * worker during a frame can take the game's core for milliseconds.
 */
const BATCH_MS = 90;
/** A mirror's steps are fewer and smaller, so a shorter batch would be mostly envelope. */
const MIRROR_BATCH_MS = 240;
const TIMER_SLACK_MS = 10;
const MAX_NAMED_FIELDS = 8;
const MISFIT = ", since it is not in the protocol's form; correct or rename it";
/**
 * A step's own `t` is ignored from here on. The console would refuse it, and `t` never goes back, so all later steps
 * too.
 */
const MAX_T = 1e12;

// biome-ignore format: a list
const BODY_FIELDS: ReadonlySet<string> = new Set([
  "id", "parent", "shape", "label", "position", "angle", "rotation", "scale", "velocity", "visible", "color", "state", "morphs",
] satisfies (keyof BodyInput)[]);

type Recordable = BodyInput & Pick<BodyDetails, "lens">;

const copyContact = ({ a, b, point, impulse }: ContactInput) => ({
  a: a ?? undefined,
  b: b ?? undefined,
  point: point ? { x: point.x, y: point.y, z: point.z ?? undefined } : undefined,
  impulse: impulse ?? undefined,
});

const isSameBody = (known: BodyIdentity | undefined, body: BodyInput): known is BodyIdentity =>
  known?.id === body.id && known?.shape === body.shape && known?.label === body.label && known?.parent === body.parent;

/** A body's colour, state, morphs and lens. Returns `known` itself if none of them has changed. */
function detailsOf({ color, state: given, morphs, lens }: Recordable, known?: BodyDetails): BodyDetails | undefined {
  const state = stateOf(given, known?.state);
  if (!(color || state || morphs || lens)) return undefined;
  const rest = { morphs: morphs ? Array.from(morphs).slice(0, maxMorphs) : undefined, lens };
  const json = morphs || lens || known?.morphs || known?.lens ? JSON.stringify(rest) : undefined;
  const isSame = known && known.color === color && known.state === state;
  if (isSame && (!json || json === JSON.stringify({ morphs: known.morphs, lens: known.lens }))) return known;
  return { color, state, ...(json && JSON.parse(json)) };
}

/** Copies a world's steps on the game's thread, and hands them over in batches. */
export class StepRecorder {
  /** Called when a batch could not be handed over. A mirror's next step must then hold its whole world. */
  readonly onLost = new Set<() => void>();
  /** Set by the mirror of a 2D game, whose unit is the pixel. */
  inPixels = false;
  readonly #channel: Channel;
  readonly #tape = new Tape();
  #steps: RecordedStep[] = [];
  /** The bodies that the uplink was last told of. Absent at first, and after a lost batch. */
  #roster?: BodyIdentity[];
  #details: (BodyDetails | undefined)[] = [];
  /** Where the last complete step ends on the tape. A malformed body can throw and leave half a step after that. */
  #recorded = 0;
  #lastT = 0;
  /** The unknown fields of bodies that the developer has been warned of. */
  readonly #unshown = new Set<string>();
  #turn = 0;
  #batchMs = BATCH_MS;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  record({ t: givenT, step, bodies: given, camera, insets, contacts }: PhysicsInput): void {
    if (!Array.isArray(given)) throw new TypeError("bodies must be an array");
    const t = this.#begin(givenT);
    if (given.length > maxBodies) this.#channel.lose("overLimit", `A step's bodies past ${maxBodies} are left out.`);
    let bodies: readonly Recordable[] = given.length > maxBodies ? given.slice(0, maxBodies) : given;
    if (camera) bodies = [...bodies, ...this.#cameras(camera, insets ?? []).map(cameraBody)];
    const roster = this.#roster ?? [];
    const recorded: PlainStep = { t, step: step ?? undefined, contacts: contacts?.map(copyContact) ?? [] };
    let sameRoster = bodies.length === this.#roster?.length;
    // Looking for unknown fields is slow, so each step checks only its new bodies and one other.
    const inTurn = this.#turn++ % given.length;
    const onMisfit = (field: string): void => {
      if (this.#isNewlyNamed(field, MISFIT)) recorded.unshown ??= field;
    };
    for (let i = 0; i < bodies.length; i++) {
      const asGiven = bodies[i] as Recordable;
      const body: Recordable = withoutMisfits(asGiven, onMisfit);
      const isKnown = isSameBody(roster[i], body);
      sameRoster &&= isKnown;
      if (i < given.length && (!isKnown || i === inTurn)) recorded.unshown ??= this.#nameOwnField(asGiven);
      appendBody(this.#tape, body);
      const known = this.#details[i];
      const details =
        known || body.color || body.state || body.morphs || body.lens ? detailsOf(body, known) : undefined;
      if (details === known) continue;
      recorded.details ??= [];
      recorded.details.push([i, details]);
    }

    for (const [i, details] of recorded.details ?? []) this.#details[i] = details;
    if (!sameRoster) {
      this.#roster = bodies.map((asGiven, i) => {
        const body = withoutMisfits(asGiven, onMisfit);
        const known = roster[i];
        return isSameBody(known, body)
          ? known
          : { id: body.id, shape: body.shape, label: body.label, parent: body.parent };
      });
      recorded.roster = this.#roster;
    }
    this.#end(recorded);
  }

  recordChanges(givenT: number, changes: WorldChanges, moves: Float64Array): void {
    this.#batchMs = MIRROR_BATCH_MS;
    const t = this.#begin(givenT);
    const at = this.#tape.extend(moves.length);
    this.#tape.numbers.set(moves, at);
    this.#end({ t, changes });
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const steps = this.#steps;
    if (steps.length === 0) return;
    this.#tape.length = this.#recorded;
    this.#steps = [];
    this.#recorded = 0;
    if (this.#channel.send({ type: "steps", t: this.#channel.now(), steps, numbers: this.#tape.rewind() })) return;
    this.#roster = undefined;
    this.#details = [];
    for (const tell of this.onLost) tell();
  }

  /** Warns of a body's first unknown field that has not been warned of yet, and returns its name. */
  #nameOwnField(body: BodyInput): string | undefined {
    for (const field in body) {
      if (BODY_FIELDS.has(field) || this.#unshown.has(field) || !isStateValue(body[field as keyof BodyInput])) continue;
      return this.#isNewlyNamed(field, '; put it into "state"') ? field : undefined;
    }
    return undefined;
  }

  #isNewlyNamed(field: string, remedy: string): boolean {
    if (this.#unshown.has(field) || this.#unshown.size === MAX_NAMED_FIELDS) return false;
    this.#unshown.add(field);
    this.#channel.problem(`A body's "${field}" is not sent${remedy}.`);
    return true;
  }

  #cameras(camera: CameraInput, insets: readonly CameraInput[]): CameraInput[] {
    const without = (field: string, rest: CameraInput[]): CameraInput[] => {
      this.#channel.problem(`A step's "${field}" is not sent${MISFIT}.`);
      return rest;
    };
    if (!isCamera(camera)) return without("camera", []);
    if (!Array.isArray(insets) || !insets.every(isCamera)) return without("insets", [camera]);
    return [camera, ...insets].slice(0, maxCameras);
  }

  /** Starts a step, and returns its time. */
  #begin(givenT: number | undefined): number {
    const t = Math.max(this.#lastT, typeof givenT === "number" && givenT < MAX_T ? givenT : this.#channel.now());
    // End the batch here if its timer is late, or if the game's clock runs faster than real time.
    const isLong = t - (this.#steps[0]?.t ?? t) >= this.#batchMs + TIMER_SLACK_MS;
    if (isLong || this.#steps.length === maxStepsPerBatch) this.flush();
    this.#tape.length = this.#recorded;
    return t;
  }

  #end(step: RecordedStep): void {
    if (this.inPixels) step.inPixels = true;
    this.#steps.push(step);
    this.#recorded = this.#tape.length;
    const nextT = 2 * step.t - this.#lastT;
    this.#lastT = step.t;
    const [first = step] = this.#steps;
    if (step === first) this.#flushIn(this.#batchMs);
    // Waking a sleeping thread costs it more than the hand-over does, so a full batch leaves right after its frame.
    else if (nextT - first.t >= this.#batchMs) this.#flushIn(0);
  }

  #flushIn(ms: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), ms);
  }
}
