import type { StoredMessage } from "../protocol/message.ts";
import { type PayloadOptions, readPayload } from "../protocol/payload.ts";
import { stepTimes } from "../protocol/physics/packed-physics.ts";
import { placeFrames } from "../protocol/profile/frame-batch.ts";
import { isUpKind, readUp, type UpKind, type UpPayload, type UpValue } from "../protocol/registry.ts";
import { parseTopic } from "../protocol/topics.ts";

interface PlacedAs<K extends UpKind> {
  kind: K;
  seq?: number;
  /** The session times of its first and last value. They differ only for a batch of steps or frames. */
  t: number;
  endT: number;
  /** False if it means nothing without the entries before it: a physics delta, or an offline status. */
  standsAlone: boolean;
  value: UpValue<K>;
}

/** A readable `up` payload at its place in session time. */
export type Placed<K extends UpKind = UpKind> = { [P in K]: PlacedAs<P> }[K];

/** A placed payload with the id of its message. */
export type Entry<K extends UpKind = UpKind> = { [P in K]: PlacedAs<P> & { id: number } }[K];

/** `t` is the message's time as the console resolved it. */
export function place(payload: UpPayload, t: number): Placed {
  const { kind, seq, value } = payload;
  const placed = { kind, seq, t, endT: t, standsAlone: true, value } as Placed;
  if (payload.kind === "status") placed.standsAlone = payload.value.online;
  if (payload.kind === "physics" && "packed" in payload.value) {
    placed.standsAlone = payload.value.key === true;
    spanTimes(placed, stepTimes(payload.value, t));
  }
  if (payload.kind === "profile") {
    placeFrames(payload.value, t);
    const { t: starts, pauses } = payload.value;
    spanTimes(placed, pauses.length > 0 ? [...starts, ...pauses.map((pause) => pause.t)] : starts);
  }
  return placed;
}

function spanTimes(placed: Placed, times: ArrayLike<number>): void {
  if (times.length === 0) return;
  let first = Infinity;
  let last = -Infinity;
  for (let i = 0; i < times.length; i++) {
    first = Math.min(first, times[i] ?? first);
    last = Math.max(last, times[i] ?? last);
  }
  placed.t = first;
  placed.endT = last;
}

/** Reads a message from the feed or from a window of the store, which hold only readable `up` messages. */
export function readEntry(message: StoredMessage, options: PayloadOptions): Entry {
  const kind = parseTopic(message.topic)?.kind ?? "";
  if (!isUpKind(kind) || message.t === undefined) throw new Error(`${message.topic} is not part of a session.`);
  return Object.assign(place(readUp(kind, readPayload(message.payload, options)), message.t), { id: message.id });
}
