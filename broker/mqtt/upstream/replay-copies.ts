import type { Publish } from "../../../shared/protocol/message.ts";
import { isReplayId, parseTopic, REPLAY_INFIX } from "../../../shared/protocol/topics.ts";
import { fingerprint } from "./fingerprint.ts";

/** After this long a copy counts as lost, so that an equal message from a real device is not mistaken for it. */
const WAIT_MS = 60_000;
const MAX_AWAITED = 100_000;

/** Recognises a replay's messages when the other broker delivers them back. They carry no mark themselves. */
export class ReplayCopies {
  readonly #now: () => number;
  /** By fingerprint, the least recent first. */
  readonly #awaited = new Map<string, { count: number; untilMs: number }>();

  constructor(now = (): number => performance.now()) {
    this.#now = now;
  }

  expect(fingerprints: string[]): void {
    this.#forgetOld();
    for (const print of fingerprints) {
      const count = (this.#awaited.get(print)?.count ?? 0) + 1;
      this.#awaited.delete(print);
      this.#awaited.set(print, { count, untilMs: this.#now() + WAIT_MS });
    }
  }

  /** Whether a delivery is a replay's, which it then counts as heard. */
  take(message: Publish): boolean {
    if (this.#awaited.size > 0) this.#forgetOld();
    const print = this.#awaited.size > 0 ? fingerprint(message) : "";
    const awaited = this.#awaited.get(print);
    if (awaited && --awaited.count === 0) this.#awaited.delete(print);
    return awaited !== undefined || isOfReplayDevice(message.topic);
  }

  #forgetOld(): void {
    for (const [print, { untilMs }] of this.#awaited) {
      if (untilMs > this.#now() && this.#awaited.size <= MAX_AWAITED) return;
      this.#awaited.delete(print);
    }
  }
}

function isOfReplayDevice(topic: string): boolean {
  const parts = topic.includes(REPLAY_INFIX) ? parseTopic(topic) : undefined;
  return parts?.way === "up" && isReplayId(parts.device);
}
