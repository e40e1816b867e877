import type { FrameBatch } from "../../shared/protocol/profile/frame-batch.ts";
import { type DeviceKey, devicePath, type SessionKey } from "../../shared/protocol/topics.ts";

const KEPT_SECONDS = 30;

interface Second {
  second: number;
  frames: number;
  totalMs: number;
}

/** Each device's frame rate over the last seconds of its session, for the fleet's sparklines. */
export class FrameRates {
  readonly #byDevice = new Map<string, { session: string; seconds: Second[] }>();

  /** Backlog, which is older than what was seen already, is left out. */
  take(key: SessionKey, { t, ms }: FrameBatch): void {
    const { session } = key;
    const known = this.#byDevice.get(devicePath(key));
    const seconds = known?.session === session ? known.seconds : [];
    if (seconds !== known?.seconds) this.#byDevice.set(devicePath(key), { session, seconds });
    for (let i = 0; i < t.length; i++) {
      const second = Math.floor((t[i] ?? 0) / 1000);
      if (second > (seconds.at(-1)?.second ?? -1)) seconds.push({ second, frames: 0, totalMs: 0 });
      const last = seconds.at(-1);
      if (last?.second !== second) continue;
      last.frames++;
      last.totalMs += ms[i] ?? 0;
    }
    seconds.splice(0, seconds.length - KEPT_SECONDS);
  }

  of(key: DeviceKey, session: string): number[] {
    const known = this.#byDevice.get(devicePath(key));
    const seconds = known?.session === session ? known.seconds : [];
    return seconds
      .filter(({ totalMs }) => totalMs > 0)
      .map(({ frames, totalMs }) => Math.round((1000 * frames) / totalMs));
  }

  forget(key: DeviceKey): void {
    this.#byDevice.delete(devicePath(key));
  }
}
