import { Vector3 } from "three";

/** The direction of each key in the camera's space. Keys go by position, so any keyboard layout works. */
const WAYS: Record<string, Vector3> = {
  KeyW: new Vector3(0, 0, -1),
  KeyS: new Vector3(0, 0, 1),
  KeyA: new Vector3(-1, 0, 0),
  KeyD: new Vector3(1, 0, 0),
  KeyE: new Vector3(0, 1, 0),
  KeyQ: new Vector3(0, -1, 0),
};
const MAX_FRAME_MS = 100;

export const isFlightKey = (event: KeyboardEvent): boolean =>
  event.code in WAYS && !(event.ctrlKey || event.metaKey || event.altKey);

/** W, A, S and D fly a camera while its canvas has the focus, and Q and E go down and up. */
export class Flight {
  readonly #held = new Set<string>();
  readonly #listening = new AbortController();
  #lastMs = 0;

  constructor(element: HTMLElement, onChange: () => void) {
    const press = (event: KeyboardEvent): void => {
      if (!isFlightKey(event)) return;
      if (this.#held.size === 0) this.#lastMs = performance.now();
      this.#held.add(event.code);
      event.stopPropagation();
      onChange();
    };
    element.addEventListener("keydown", press, this.#listening);
    element.addEventListener("keyup", ({ code }) => this.#held.delete(code), this.#listening);
    element.addEventListener("blur", () => this.#held.clear(), this.#listening);
  }

  /** The movement since the last frame in the camera's space, at one unit a second. Undefined while no key is held. */
  moveAt(nowMs: number): Vector3 | undefined {
    if (this.#held.size === 0) return undefined;
    const seconds = Math.min(Math.max(0, nowMs - this.#lastMs), MAX_FRAME_MS) / 1000;
    this.#lastMs = nowMs;
    const way = [...this.#held].reduce((sum, code) => sum.add(WAYS[code] as Vector3), new Vector3());
    return way.multiplyScalar(seconds);
  }

  dispose(): void {
    this.#listening.abort();
  }
}
