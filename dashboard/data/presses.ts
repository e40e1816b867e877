import { newRequestKey } from "../../shared/api/client.ts";
import { ApiError } from "../../shared/api/endpoint.ts";

/** The same call this soon after its answer is taken for an accidental second press. */
const SLIP_MS = 500;

/**
 * Gives each call of a page an idempotency key. A repeat of the last call gets the same key, so the console acts once.
 */
export class Presses {
  #last?: { call: string; key: string; repeatsUntil: number };

  async send<T>(call: unknown, request: (key: string) => Promise<T>): Promise<T> {
    const text = JSON.stringify(call);
    const repeated = this.#last?.call === text && performance.now() < this.#last.repeatsUntil ? this.#last : undefined;
    const press = { call: text, key: repeated?.key ?? newRequestKey(), repeatsUntil: Infinity };
    this.#last = press;
    try {
      const answer = await request(press.key);
      press.repeatsUntil = performance.now() + SLIP_MS;
      return answer;
    } catch (error) {
      // A call that got no answer may have been carried out, so only a clear refusal frees its key.
      if (error instanceof ApiError && error.status < 500) press.repeatsUntil = 0;
      throw error;
    }
  }
}

let repeated = false;

/** Starts to watch for double clicks and held keys. Call it once, before the page adds its own listeners. */
export function watchPresses(): void {
  const note = (isRepeat: boolean): void => {
    repeated = isRepeat;
    if (isRepeat) setTimeout(note, 0, false);
  };
  addEventListener("click", ({ detail }) => detail > 0 && note(detail > 1), { capture: true });
  addEventListener("keydown", ({ repeat }) => note(repeat), { capture: true });
}

/**
 * Whether the current event is the second click of a double click, or a held key. By then the page may have moved on,
 * such as to a rollout's next stage, and the same button would make a different call.
 */
export const isRepeatedPress = (): boolean => repeated;
