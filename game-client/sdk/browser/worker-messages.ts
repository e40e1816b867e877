import type { GivenSettings, UplinkNotice, UplinkOrder } from "../orders.ts";
import type { LeftOver, Seqs } from "./last-words.ts";

export interface Start {
  settings: GivenSettings;
  simulated: boolean;
  leftOver?: LeftOver;
}

/** `goodbye` says that the page is being closed or left. */
export type ToWorker = Start | UplinkOrder[] | "goodbye";

/** `taken` says how many bytes of orders the worker has worked through since it last said so. */
export type FromWorker =
  | UplinkNotice
  | { type: "taken"; bytes: number }
  /** `count` more `json` orders have been stored or sent, as has everything that earlier runs left over. */
  | { type: "stored"; count: number; seqs: Seqs };

/** Roughly what an order holds in memory while it waits for the worker. */
export const sizeOf = (order: UplinkOrder): number =>
  256 + ("numbers" in order ? order.numbers.buffer.byteLength : 0) + ("json" in order ? order.json.length : 0);

/** The name under which a device keeps its databases and its localStorage keys. */
export const storageName = ({ game, device }: GivenSettings): string => `playtwin/${game}/${device}`;
