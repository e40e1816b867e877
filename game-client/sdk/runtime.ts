import type { Callback } from "../../shared/kinds/profile/code-run.ts";
import type { ThreeRenderer } from "./mirrors/three-types.ts";
import type { GivenSettings, UplinkNotice, UplinkOrder } from "./orders.ts";
import type { StartTrace } from "./profiler/stack-sampler.ts";
import type { AddReportControls } from "./report/report-types.ts";

/** One stored text that outlives the run. It is read synchronously, before the first frame. Both calls may throw. */
export interface Memory {
  read(): string | undefined;
  write(text: string): void;
}

export interface Faults {
  uncaught(error: unknown): void;
  /** `status` is that of HTTP, if it is known. */
  resource(address: string, status?: number): void;
  contextLost(): void;
}

export interface Watcher {
  /** Absent if the game does not want errors captured. */
  faults?: Faults;
  hidden(isHidden: boolean): void;
  /** The page or process is about to end. */
  leaving(): void;
  /** Absent without `autoProfile`. */
  measure?: {
    /** The display begins a frame. Returns false once the game marks its own frames. */
    frame(): boolean;
    /** The game's animation callbacks for that frame have finished. */
    worked(): void;
    longFrame(agoMs: number, ms: number): void;
    callback(agoMs: number, callback: Omit<Callback, "t">): void;
    renderer(renderer: ThreeRenderer): void;
  };
}

/** A value that follows the code which set it through `await` and callbacks. */
export interface FlowStorage<T> {
  enterWith(value: T): void;
  getStore(): T | undefined;
}

/** What the game's thread needs of a browser or of Node. */
export interface Runtime {
  defaultDevice(): string;
  platform(): string;
  /** A page in a frame may be denied all storage. */
  storageBlocked?(): boolean;
  configMemory(settings: GivenSettings): Memory;
  heapBytes(): number | undefined;
  /** The browser's stack sampler. Absent in Node. */
  stacks?: StartTrace | "unsupported";
  /** Loads the code of the key and button for reports. Absent in Node. */
  reportControls?(): Promise<AddReportControls>;
  /** Absent in a browser, which has no `AsyncLocalStorage`. */
  flowStorage?<T>(): FlowStorage<T>;
  /** `clock.simulated` means that the game gave its own clock, so session time need not follow real time. */
  startUplink(
    settings: GivenSettings,
    clock: { now(): number; simulated: boolean },
    onNotice: (notice: UplinkNotice) => void,
  ): (order: UplinkOrder) => void;
  /** Starts to report errors, visibility and frames to `watcher`. Returns the function that stops it. */
  watch(watcher: Watcher): () => void;
}
