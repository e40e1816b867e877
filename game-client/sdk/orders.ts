// The messages between the game's thread and the uplink, which encodes, stores and sends. An order goes to the uplink,
// and a notice comes back. Both can be cloned, since in a browser the uplink runs in a worker.
import type { DrawStyle } from "../../shared/drawing/layout.ts";
import type { Command } from "../../shared/kinds/command.ts";
import type { Config } from "../../shared/kinds/config.ts";
import type { CodeRun } from "../../shared/kinds/profile/code-run.ts";
import type { Pause } from "../../shared/kinds/profile.ts";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { PictureForm } from "../../shared/screen/picture.ts";
import type { Connection, ConnectOptions } from "./options.ts";
import type { RecordedStep } from "./recorded-steps.ts";
import type { LossCause, Losses } from "./twin.ts";

type Passed = "url" | "game" | "build" | "platform" | "tags" | "token" | "maxQos" | "storage" | "quanta";
type Bounds = "maxOutboxBytes" | "heartbeatMs" | "reconnectMs";

/** The uplink's settings as the game gave them, not yet checked. */
export type GivenSettings = Pick<ConnectOptions, Passed | Bounds> & { device: string; session: string };

export interface RecordedFrame {
  t: number;
  ms: number;
  cpuMs?: number;
  gpuMs?: number;
  /** How many of the batch's zones are this frame's. */
  zones: number;
  counters: Map<string, number>;
}

/** One frame of debug drawing. */
export interface RecordedDrawing {
  t: number;
  clear?: boolean;
  /** The index of each item's style. */
  items: number[];
}

/** The numbers of one recorded zone, in the order in which they stand in an order's `numbers`. */
export const ZoneField = { name: 0, thread: 1, depth: 2, startT: 3, endT: 4 } as const;
export const ZONE_STRIDE = 5;

/** `kind` is set if whole messages never reached the uplink. Their `seq`s are skipped, so that they show as a gap. */
export interface Loss {
  cause: LossCause;
  count: number;
  kind?: UpKind;
}

/** Losses can come by the thousand in one frame, so they travel with the next order. */
export type UplinkOrder = { losses?: Loss[] } & (
  | { type: "json"; t: number; kind: "manifest" | "board" | "scene" | "event" | "reported"; json: string }
  | { type: "result"; t: number; id: string; json: string }
  /** `numbers` holds each step's numbers in turn. Its buffer is reused as soon as the order has been sent. */
  | { type: "steps"; t: number; steps: RecordedStep[]; numbers: Float64Array }
  /** `firstT` is the time of the batch's first change. */
  | { type: "watch"; t: number; firstT: number; json: string }
  /** `numbers` holds those of each item in turn. */
  | { type: "drawing"; t: number; frames: RecordedDrawing[]; styles: DrawStyle[]; numbers: Float64Array }
  | {
      type: "frames";
      t: number;
      frames: RecordedFrame[];
      pauses: Pause[];
      code?: CodeRun;
      names: string[];
      threads: string[];
      numbers: Float64Array;
    }
  /**
   * A finished .glb or image, named by its SHA-256. `bytes` is transferred, so it must have a buffer of its own.
   * `passing` marks one sample of art that keeps changing, such as a video texture. Those are dropped before other art.
   */
  | { type: "asset"; t: number; name: string; bytes: Uint8Array<ArrayBuffer>; passing?: boolean }
  /** One `screen` message. `takenT` is when the game showed it. */
  | { type: "picture"; t: number; takenT: number; form: PictureForm; isKey: boolean; bytes: Uint8Array }
  /** A tester has begun a bug report about this moment, so the detail before it must be sent. */
  | { type: "incident"; t: number }
  /** Store everything now, because the game may be about to end. */
  | { type: "save"; t: number }
  | { type: "flush"; t: number; id: number }
  | { type: "close"; t: number; timeoutMs: number }
);

export type UplinkNotice =
  /** The state `closed` is the last notice. */
  | { type: "connection"; connection: Connection }
  /** The uplink could not start. */
  | { type: "failed"; reason: string }
  | { type: "config"; config: Config; retained: boolean }
  | { type: "unreadable-config"; error: string }
  | { type: "command"; command: Command }
  | { type: "problem"; message: string }
  | { type: "lost"; lost: Losses }
  /**
   * The uplink has let go of an asset's bytes: they are with the console, on disk, or lost. Each `asset` order gets
   * one.
   */
  | { type: "asset-taken"; name: string }
  /** The console lacks these assets, and the uplink no longer holds them, so the mirror must make them again. */
  | { type: "assets-wanted"; names: string[] }
  | { type: "flushed"; id: number };

/** How the recorders and mirrors on the game's thread reach the uplink and the developer. */
export interface Channel {
  /** Session time in milliseconds, rounded to a microsecond. It never goes back. */
  now(): number;
  /** Returns false if the order is left out. */
  send(order: UplinkOrder): boolean;
  problem(message: string): void;
  /** Counts a loss, and tells the developer why. */
  lose(cause: LossCause, why: string): void;
  /** Wraps a public call so that it never throws. An error is counted as a loss and reported as a problem. */
  guard<Args extends unknown[]>(name: string, action: (...args: Args) => void): (...args: Args) => void;
}
