import type { SessionKey } from "../../../shared/protocol/topics.ts";
import type { Miniatures } from "../../twin/wall/miniature.ts";

export type ToWorker =
  | { type: "watch"; sessions: SessionKey[] }
  | { type: "subscribe"; id: number; filter: string }
  | { type: "unsubscribe"; id: number }
  /** The page has handled the last batch, and wants the next. */
  | { type: "taken" };

/** The worker posts these in batches, one batch at a time. */
export type FromWorker =
  | { type: "miniatures"; miniatures: Miniatures }
  | { type: "connected"; connected: boolean }
  | { type: "ready"; id: number }
  | { type: "message"; id: number; topic: string; payload: Uint8Array };
