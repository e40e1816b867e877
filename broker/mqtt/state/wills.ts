import type { Publish } from "../../../shared/protocol/message.ts";
import type { Source } from "../../ingest/recorder.ts";
import type { Store, Table } from "../../store/store.ts";
import type { Will } from "../wire/packets.ts";
import { Deadlines } from "./deadlines.ts";
import type { Now } from "./kept-message.ts";

interface KeptWill extends Will {
  clientId: string;
  /** When a delayed will fires, on the `Now` clock. Set once its client has gone. */
  dueAt?: number;
}

/** The wills of the clients that are connected, and the delayed ones of those that have gone. */
export class Wills {
  readonly #table: Table<KeptWill>;
  readonly #now: Now;
  readonly #publish: (message: Publish, source: Source) => void;
  /** One is `overdue` if its client left before the console last started. */
  readonly #byClientId = new Map<string, { will: KeptWill; overdue: boolean }>();
  readonly #deadlines = new Deadlines<string>((clientId) => this.fire(clientId));

  constructor(store: Store, now: Now, publish: (message: Publish, source: Source) => void) {
    this.#now = now;
    this.#table = store.table("mqtt-wills");
    this.#publish = publish;
  }

  async load(): Promise<void> {
    for (const [, will] of await this.#table.list()) this.#byClientId.set(will.clientId, { will, overdue: true });
  }

  /**
   * Fires the loaded wills that are due. For a client that was connected when the console died, the delay starts now.
   */
  start(hasSession: (clientId: string) => boolean): void {
    for (const clientId of this.#byClientId.keys()) {
      if (hasSession(clientId)) this.countDown(clientId);
      else this.fire(clientId);
    }
  }

  /** Replaces the client's will, or with undefined removes it. Returns whether that wrote to the store. */
  set(clientId: string, will: Will | undefined): boolean {
    const had = this.#byClientId.delete(clientId);
    this.#deadlines.delete(clientId);
    if (will) {
      const kept = { ...will, clientId };
      this.#byClientId.set(clientId, { will: kept, overdue: false });
      this.#save(kept);
    } else if (had) {
      this.#table.delete(JSON.stringify(clientId));
    }
    return had || will !== undefined;
  }

  /** Call this when a client has gone. Its will fires, now or after its delay. */
  countDown(clientId: string): void {
    const will = this.#byClientId.get(clientId)?.will;
    if (!will?.delaySeconds) return void this.fire(clientId);
    const now = this.#now();
    if (will.dueAt === undefined) {
      will.dueAt = now + 1000 * will.delaySeconds;
      this.#save(will);
    }
    if (will.dueAt <= now) this.fire(clientId);
    else this.#deadlines.set(clientId, will.dueAt - now);
  }

  /** Publishes a client's will now. The end of a session calls this too, and cuts the delay short [MQTT-3.1.2-8]. */
  fire(clientId: string): void {
    const kept = this.#byClientId.get(clientId);
    if (!kept) return;
    const { topic, qos, retain, payload, properties } = kept.will;
    this.set(clientId, undefined);
    const source = { via: "client", name: clientId, will: true, overdue: kept.overdue } as const;
    this.#publish({ topic, qos, retain, payload, properties }, source);
  }

  close(): void {
    this.#deadlines.close();
  }

  #save(will: KeptWill): void {
    this.#table.put(JSON.stringify(will.clientId), will);
  }
}
