import type { Profiler, Twin } from "playtwin/sdk";

export const STEP_MS = 20;
/** A longer frame loses the rest of its time, or catching up would make the next frame longer still. */
export const MAX_FRAME_MS = 1000 / 3;
/** A display's ticks jitter, and a capped frame that is due within this must not wait for the next one. */
const TICK_SLACK_MS = 3;
/** Two steps at one time could not be told apart on the timeline. */
const LEAST_STEP_GAP_MS = 0.01;

/** A part of a game. Its phases run in this order, each in the profiler zone of its name. */
export interface System {
  input?(): void;
  /** These three run once for each fixed step, of which a frame may have none or many. */
  fixedUpdate?(): void;
  physics?(): void;
  afterPhysics?(): void;
  update?(frameMs: number): void;
  ai?(): void;
  lateUpdate?(frameMs: number): void;
  /** `blend` is how far the frame lies between the last fixed step and the next, from 0 to 1. */
  render?(blend: number): void;
  /** How fast fixed steps come. The scales of all systems multiply, and no other phase feels them. */
  timeScale?(): number;
}

type Phase = Exclude<keyof System, "timeScale">;

/** The game loop. It has no clock of its own: a page or a bot calls `tick` at each refresh of its display. */
export class Loop {
  /** Frames a second; 0 draws at every tick. */
  frameCap = 0;
  /** The session time that the running fixed step stands for. A frame's steps run at once but were due one by one. */
  stepT = 0;
  readonly #twin: Pick<Twin, "now">;
  readonly #profiler: Profiler;
  readonly #systems: System[] = [];
  readonly #phases = new Set<Phase>();
  #lastMs?: number;
  #dueMs = 0;
  #unsteppedMs = 0;

  constructor(twin: Pick<Twin, "now" | "profiler">) {
    this.#twin = twin;
    this.#profiler = twin.profiler;
  }

  add(system: System): void {
    this.#systems.push(system);
    for (const phase of ["input", "physics", "update", "ai", "lateUpdate", "render"] as const) {
      if (system[phase]) this.#phases.add(phase);
    }
  }

  /** Forgets the time since the last frame, which a hidden page did not drop but never had. */
  resume(): void {
    this.#lastMs = undefined;
  }

  /** The next frame runs this many more fixed steps, even at a time scale of 0. */
  addSteps(count: number): void {
    this.#unsteppedMs += count * STEP_MS;
  }

  tick(nowMs: number): void {
    if (this.frameCap > 0) {
      if (nowMs < this.#dueMs - TICK_SLACK_MS) return;
      const intervalMs = 1000 / this.frameCap;
      this.#dueMs = (nowMs - this.#dueMs < intervalMs ? this.#dueMs : nowMs) + intervalMs;
    }
    const elapsedMs = nowMs - (this.#lastMs ?? nowMs);
    const frameMs = Math.min(elapsedMs, MAX_FRAME_MS);
    this.#lastMs = nowMs;

    this.#profiler.beginFrame();
    this.#zone("Input", "input");
    this.#profiler.counter("fixedSteps", this.#step(frameMs));
    this.#profiler.counter("droppedMs", elapsedMs - frameMs);
    this.#zone("Update", "update", frameMs);
    this.#zone("AI", "ai");
    this.#zone("LateUpdate", "lateUpdate", frameMs);
    this.#zone("Render", "render", this.#unsteppedMs / STEP_MS);
    this.#profiler.endFrame();
  }

  #step(frameMs: number): number {
    let scale = 1;
    for (const system of this.#systems) scale *= system.timeScale?.() ?? 1;
    const frameT = this.#twin.now();
    let steps = 0;
    for (this.#unsteppedMs += frameMs * scale; this.#unsteppedMs >= STEP_MS; this.#unsteppedMs -= STEP_MS) {
      const lateMs = scale > 0 ? Math.min(frameMs, (this.#unsteppedMs - STEP_MS) / scale) : 0;
      this.stepT = Math.max(this.stepT + LEAST_STEP_GAP_MS, frameT - lateMs);
      this.#profiler.begin("FixedUpdate");
      this.#run("fixedUpdate");
      this.#zone("Physics", "physics");
      this.#run("afterPhysics");
      this.#profiler.end();
      steps++;
    }
    return steps;
  }

  /** A phase that no system has, such as a bot's Render, gets no zone. */
  #zone(name: string, phase: Phase, argument = 0): void {
    if (!this.#phases.has(phase)) return;
    this.#profiler.begin(name);
    this.#run(phase, argument);
    this.#profiler.end();
  }

  #run(phase: Phase, argument = 0): void {
    for (const system of this.#systems) system[phase]?.(argument);
  }
}
