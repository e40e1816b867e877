import { Readable } from "node:stream";
import { Aedes } from "aedes";
import { Persistence } from "./state/persistence.ts";
import type { Subscription } from "./state/session.ts";

/**
 * Aedes speaks the protocol: it parses and checks packets, runs the handshakes and fires wills. Its routing is
 * switched off here, in favour of the router and the outboxes, because it drops a message that another overtook
 * (aedes#994), delivers twice on overlapping filters, and ignores the QoS granted to a wildcard.
 */
export class Engine extends Aedes {
  /** Aedes passes the client, which its types omit, before the callback. */
  override publish(_packet: unknown, ...rest: unknown[]): void {
    const done = rest.at(-1);
    if (typeof done === "function") done();
  }

  override subscribe(_filter: string, _deliver: unknown, done: () => void): void {
    done();
  }

  override unsubscribe(_filter: string, _deliver: unknown, done?: () => void): void {
    done?.();
  }
}

const nothing = (): Readable => Readable.from([]);

/** The persistence as the engine sees it. */
export class EnginePersistence extends Persistence {
  /** Aedes would store every filter of a SUBSCRIBE if one is allowed, the refused ones too. Its hook stores them. */
  override async addSubscriptions(): Promise<void> {}

  /**
   * Aedes asks for these to subscribe again, which is not needed, and says "session present" only if there are any.
   * A session is present without subscriptions too [MQTT-3.2.2-2], so a stand-in answers for it.
   */
  override async subscriptionsByClient({ id }: { id: string }): Promise<Subscription[]> {
    return this.sessions.get(id)?.resumed ? [{ topic: "resumed", qos: 0 }] : [];
  }

  /** Aedes calls this for a client that it has refused too, which would let a stranger wipe a session's state. */
  override async cleanIncoming(): Promise<void> {}

  /** The outbox sends the queue, so that no live message overtakes it. */
  override outgoingStream(): Readable {
    return nothing();
  }

  /** The outbox sends retained messages, so that an old value never follows a newer one. */
  override createRetainedStreamCombi(): Readable {
    return nothing();
  }

  /** Aedes asks every few minutes, and with routing off it would not find itself among the living. */
  override streamWill(living: Record<string, number> = {}): Readable {
    return super.streamWill({ ...living, [this.broker?.id ?? ""]: Date.now() });
  }
}
