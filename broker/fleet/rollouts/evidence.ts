import { Tally } from "../../../shared/analysis/tally.ts";
import type { Reading } from "../../store/store.ts";
import type { DeviceState } from "../devices.ts";

/** With fewer frames a p95 is one hitch. */
const MIN_FRAMES = 100;
/** About half an hour; then the count starts again, so that a long stage stays sensitive and small. */
const MAX_FRAMES = 100_000;
const MAX_TIMED_DEVICES = 200;

export interface Member {
  device: string;
  /** The rollout has changed its document. */
  changed: boolean;
  applied: boolean;
  /** Why it refused the changed document. */
  rejection?: string;
  /** It was heard from in this stage. */
  heard: boolean;
  errors: number;
  p95Ms?: number;
  /** In its session before the rollout. */
  earlierP95Ms?: number;
}

interface Observed {
  errors: number;
  frames?: Tally;
  /** The highest `seq` of each kind in `session`, so that a repeat is not counted again. */
  session: string;
  seqs: Map<string, number>;
}

/** The errors and frame times of each device since a stage began. */
export class Evidence {
  readonly #since = Date.now();
  readonly #byDevice = new Map<string, Observed>();
  readonly #timed = { changed: 0, others: 0 };

  /** `groupOf` is undefined for a device that the change does not concern, or that has yet to apply it. */
  take(device: DeviceState, { key, placed }: Reading, groupOf: () => "changed" | "others" | undefined): void {
    const { session } = key;
    const observed = this.#byDevice.get(device.device) ?? { errors: 0, session, seqs: new Map<string, number>() };
    this.#byDevice.set(device.device, observed);
    // Backlog from before the stage says nothing about it.
    if (session !== device.clock.session || (device.clock.origins.get(session) ?? 0) + placed.t < this.#since) return;
    if (observed.session !== session) Object.assign(observed, { session, seqs: new Map() });
    if (placed.seq !== undefined) {
      if (placed.seq <= (observed.seqs.get(placed.kind) ?? -1)) return;
      observed.seqs.set(placed.kind, placed.seq);
    }
    if (placed.kind === "event" && placed.value.level === "error") observed.errors++;
    if (placed.kind !== "profile") return;
    const group = groupOf();
    if (!group || (!observed.frames && this.#timed[group]++ >= MAX_TIMED_DEVICES)) return;
    if (!observed.frames || observed.frames.count > MAX_FRAMES) observed.frames = new Tally();
    for (const ms of placed.value.ms) observed.frames.add(Math.round(ms * 1000) / 1000);
  }

  of(device: string): Pick<Member, "heard" | "errors" | "p95Ms"> {
    const { errors = 0, frames } = this.#byDevice.get(device) ?? {};
    const p95Ms = frames && frames.count >= MIN_FRAMES ? frames.stats()?.p95 : undefined;
    return { heard: this.#byDevice.has(device), errors, p95Ms };
  }
}
