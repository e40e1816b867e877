import type { UpstreamState } from "../../shared/api/console.ts";
import type { Broker, BrokerParts } from "./broker.ts";
import type { UpstreamOptions } from "./upstream/settings.ts";
import { UpstreamLink } from "./upstream/upstream-link.ts";

export type { UpstreamOptions };

/** The console as a client of another broker. */
export interface Upstream {
  readonly state: UpstreamState;
  /** Starts dialling, and goes on until `close`. Call it once everything that listens to the recorder is running. */
  connect(): void;
  /** Calls back each time the link comes up, subscribed, or goes down. */
  onChange(listener: (state: UpstreamState) => void): void;
  /** Whether a URL is one of the other broker's addresses. */
  isAt(url: string): boolean;
  /**
   * Call this before a replay sends messages with these fingerprints to the other broker, so that their copies are
   * marked.
   */
  expectCopies(fingerprints: string[]): void;
  close(): Promise<void>;
}

/** Rejects with one clear line if an address or a filter is wrong. A broker that is down only shows in the state. */
export async function startUpstream(
  options: UpstreamOptions,
  parts: BrokerParts & { broker: Broker },
): Promise<Upstream> {
  const link = new UpstreamLink(options, parts);
  await link.load();
  return link;
}
