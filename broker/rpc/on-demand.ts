import { ApiError } from "../../shared/api/endpoint.ts";
import type { Caller } from "./caller.ts";
import type { Functions, Remote } from "./protocol.ts";

/** A thread or a process. Its caller is closed once it has ended, for whatever reason. */
export interface Started<F extends Functions<F>> {
  caller: Caller<F>;
  end(): Promise<unknown>;
}

/** A thread or a process that starts when it is called, stops when it is idle, and is replaced if it dies. */
export class OnDemand<F extends Functions<F>> {
  readonly #start: () => Started<F>;
  readonly #idleMs?: number;
  #started?: Started<F>;
  #users = 0;
  #idleTimer?: NodeJS.Timeout;
  #isClosed = false;

  /** Without `idleMs` it runs until `close`. */
  constructor(start: () => Started<F>, idleMs?: number) {
    this.#start = start;
    this.#idleMs = idleMs;
  }

  remote(signal?: AbortSignal): Remote<F> {
    const use = (): Remote<F> => this.#running().caller.remote(signal);
    const hold = (): (() => void) => this.#hold();
    return {
      async call(name, ...args) {
        const release = hold();
        try {
          return await use().call(name, ...args);
        } finally {
          release();
        }
      },
      async *read(name, ...args) {
        const release = hold();
        try {
          yield* use().read(name, ...args);
        } finally {
          release();
        }
      },
    } as Remote<F>;
  }

  /** Starts it ahead of a call, which then need not wait. */
  prepare(): void {
    if (this.#isClosed) return;
    this.#running();
    this.#restartIdleTimer();
  }

  close(): void {
    this.#isClosed = true;
    this.#stop();
  }

  #running(): Started<F> {
    if (this.#isClosed) throw new ApiError(503, "The console is stopping.");
    if (!this.#started || this.#started.caller.isClosed) {
      this.#stop();
      this.#started = this.#start();
    }
    return this.#started;
  }

  #hold(): () => void {
    this.#users++;
    this.#restartIdleTimer();
    return () => {
      this.#users--;
      this.#restartIdleTimer();
    };
  }

  #restartIdleTimer(): void {
    clearTimeout(this.#idleTimer);
    if (this.#users === 0 && this.#idleMs) this.#idleTimer = setTimeout(() => this.#stop(), this.#idleMs).unref();
  }

  #stop(): void {
    void this.#started?.end();
    this.#started = undefined;
  }
}
