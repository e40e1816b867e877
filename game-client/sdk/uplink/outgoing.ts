import { kinds, type UpKind } from "../../../shared/protocol/registry.ts";

export interface Encoded {
  kind: UpKind;
  payload: Uint8Array;
  /** False for a batch of a stream that means nothing without the one before it. */
  standsAlone: boolean;
}

/** A message that has no `seq` yet, so that it leaves no gap if it is never sent. */
export interface Unnumbered<Rest = () => Encoded> extends Omit<Encoded, "payload"> {
  t: number;
  bytes: number;
  /** Gives the message its `seq` now. The function that it returns does the slow encoding. */
  number(): Rest;
}

/** A message that the broker has not acknowledged. */
export interface Outgoing extends Encoded {
  /** Its place in the order in which messages were made. Messages of earlier runs have negative serials. */
  serial: number;
  /** Backlog is sent after live messages, at a limited rate, and without the retain flag. */
  backlog: boolean;
  /** How many connections ended while it was on its way. */
  failures: number;
}

/** Detail is the bulk of the bytes, and the first to go when there is no room. */
export const isDetail = ({ kind }: Encoded): boolean => kinds[kind].tier === "detail";
