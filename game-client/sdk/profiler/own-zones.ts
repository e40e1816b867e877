import type { FlowStorage } from "../runtime.ts";
import type { OpenZone } from "./open-zones.ts";

/** Every async job inherits the zones of the code that started it, so the list is limited to the latest. */
const MAX_REMEMBERED = 64;

/** Tracks which zones the calling code began: in Node across `await`, and in a browser within one synchronous run. */
export class OwnZones {
  readonly #flow?: FlowStorage<OpenZone[]>;
  #ofThisRun?: OpenZone[];

  constructor(flow?: FlowStorage<OpenZone[]>) {
    this.#flow = flow;
  }

  add(zone: OpenZone): void {
    const zones = [...this.#open().slice(1 - MAX_REMEMBERED), zone];
    if (this.#flow) this.#flow.enterWith(zones);
    else {
      if (!this.#ofThisRun) queueMicrotask(() => (this.#ofThisRun = undefined));
      this.#ofThisRun = zones;
    }
  }

  findLast(matches: (zone: OpenZone) => boolean): OpenZone | undefined {
    return this.#open().findLast(matches);
  }

  #open(): OpenZone[] {
    return (this.#flow?.getStore() ?? this.#ofThisRun ?? []).filter((zone) => zone.openIn);
  }
}
