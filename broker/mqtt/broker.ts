import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Limits } from "../../shared/protocol/limits.ts";
import type { Publish } from "../../shared/protocol/message.ts";
import type { DeviceKey } from "../../shared/protocol/topics.ts";
import type { Recorder, Source } from "../ingest/recorder.ts";
import type { Problems } from "../problems.ts";
import type { Store } from "../store/store.ts";

/** The parts of the console that the broker works with. */
export interface BrokerParts {
  store: Store;
  recorder: Recorder;
  problems: Problems;
  limits: Limits;
}

/** The console's MQTT broker. It opens no port itself: connections are handed to it. */
export interface Broker {
  /** Takes a TCP or TLS connection. */
  accept(socket: Socket): void;
  /** Takes a request for MQTT over WebSocket whose Host and Origin have been checked. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  /**
   * Publishes as the console, by the same path as a client's message. It is recorded before this returns, and the
   * promise resolves once it is committed and on its way. Rejects if a limit refuses it. `by` names the operator.
   */
  publish(publish: Publish, by?: string): Promise<void>;
  /** Records and delivers a message from another broker, which cannot be refused. It is stored at the next commit. */
  relay(publish: Publish, source: Source): void;
  /** Delivers a message under the console's `$` prefix at QoS 0, unrecorded. */
  announce(topic: string, payload: Uint8Array): void;
  /** Whether any client subscribes to a topic under the console's `$` prefix. Cheap enough for every message. */
  isWatched(topic: string): boolean;
  /** Whether a connected client subscribes to just this topic, with no wildcard. */
  isNamed(topic: string): boolean;
  /** The ids of the clients that would get a message on a topic, now or when they return. */
  subscribers(topic: string): string[];
  /** Every filter that a client subscribes to. One may be there twice. */
  filters(): string[];
  isConnected(clientId: string): boolean;
  retained(filter: string): Promise<Publish[]>;
  /** Call this when a device is back, so that its retained messages are no longer dropped to make room. */
  unshelve(key: DeviceKey): void;
  /**
   * Calls back with each filter that a client is about to subscribe to. What the listener retains reaches that client.
   */
  beforeSubscribe(listener: (filter: string) => void): void;
  readonly connections: number;
  close(): Promise<void>;
}
