const TICK_MS = 500;
/** A frame puts off a tick that is this near, so that none wakes the thread of a game that is drawing. */
const PUT_OFF_MS = 50;
/** After this many ticks within one frame, the game's thread is free and the game has stopped drawing. */
const IDLE_TICKS = 6;
/** A timer that is this late was held up by a blocked thread. */
const BLOCKED_MS = 1000;

/** Tells a game that draws nothing from one whose thread is blocked, by whether timers run during a frame. */
export class IdleWatch {
  /** How often the thread was found free since the frame began. */
  ticks = 0;
  readonly #now: () => number;
  #blockedUntilT?: number;
  #dueAtMs = 0;
  #timer?: ReturnType<typeof setTimeout>;

  /** `now` gives session time. */
  constructor(now: () => number) {
    this.#now = now;
  }

  get isIdle(): boolean {
    return this.ticks >= IDLE_TICKS;
  }

  /** The session time at which the thread's last long block in this frame ended. */
  get blockedUntilT(): number | undefined {
    const isLate = this.#timer !== undefined && performance.now() - this.#dueAtMs >= BLOCKED_MS;
    return isLate ? this.#now() : this.#blockedUntilT;
  }

  beginFrame(): void {
    this.ticks = 0;
    this.#blockedUntilT = undefined;
    if (this.#timer !== undefined && this.#dueAtMs - performance.now() > PUT_OFF_MS) return;
    clearTimeout(this.#timer);
    this.#wait();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #wait(): void {
    this.#dueAtMs = performance.now() + TICK_MS;
    this.#timer = setTimeout(() => {
      this.#blockedUntilT = this.blockedUntilT;
      this.#timer = undefined;
      if (++this.ticks < IDLE_TICKS) this.#wait();
    }, TICK_MS);
  }
}
