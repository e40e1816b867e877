import type { UpstreamState } from "../../shared/api/console.ts";
import type { Broker } from "./broker.ts";
import type { BrokerOptions } from "./start-broker.ts";

export interface UpstreamOptions {
  /** Tried in turn. */
  urls: string[];
  /** The filters to follow. */
  topics: string[];
  username?: string;
  password?: string;
  /** A PEM file's content. */
  ca?: string;
  maxQos: 1 | 2;
}

/** The console as a client of another broker. */
export interface Upstream {
  readonly state: UpstreamState;
  /** Calls back each time the link comes up, subscribed, or goes down. */
  onChange(listener: (state: UpstreamState) => void): void;
  close(): Promise<void>;
}

export async function startUpstream(
  _options: UpstreamOptions,
  _parts: Omit<BrokerOptions, "admit"> & { broker: Broker },
): Promise<Upstream> {
  throw new Error("The upstream link is not built yet.");
}
