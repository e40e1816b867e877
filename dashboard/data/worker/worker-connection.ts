import type { SessionKey } from "../../../shared/protocol/topics.ts";
import type { Miniatures } from "../../twin/wall/miniature.ts";
import type { Connection, OnMessage } from "../connection.ts";
import workerUrl from "./connection.worker.ts?chunk";
import type { FromWorker, ToWorker } from "./worker-messages.ts";

/** The page's end of the connection, whose MQTT client runs in a worker. */
export class WorkerConnection implements Connection {
  readonly #worker = new Worker(workerUrl, { type: "module" });
  readonly #subscribers = new Map<number, { onMessage: OnMessage; onReady?: () => void }>();
  readonly #stateListeners = new Set<(connected: boolean) => void>();
  #onMiniatures?: (changed: Miniatures) => void;
  #nextId = 0;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker[]>) => {
      this.#post({ type: "taken" });
      for (const item of data) this.#take(item);
    };
  }

  subscribe(filter: string, onMessage: OnMessage, onReady?: () => void): () => void {
    const id = this.#nextId++;
    this.#subscribers.set(id, { onMessage, onReady });
    this.#post({ type: "subscribe", id, filter });
    return () => {
      this.#subscribers.delete(id);
      this.#post({ type: "unsubscribe", id });
    };
  }

  onConnected(listener: (connected: boolean) => void): () => void {
    this.#stateListeners.add(listener);
    return () => void this.#stateListeners.delete(listener);
  }

  /** Replaces the sessions that are followed. The worker decodes them, and sends back miniatures. */
  watch(sessions: SessionKey[], onMiniatures?: (changed: Miniatures) => void): void {
    this.#onMiniatures = onMiniatures;
    this.#post({ type: "watch", sessions });
  }

  close(): void {
    this.#worker.terminate();
  }

  #take(item: FromWorker): void {
    if (item.type === "message") this.#subscribers.get(item.id)?.onMessage(item.topic, item.payload);
    if (item.type === "miniatures") this.#onMiniatures?.(item.miniatures);
    if (item.type === "ready") this.#subscribers.get(item.id)?.onReady?.();
    if (item.type === "connected") for (const listener of this.#stateListeners) listener(item.connected);
  }

  #post(message: ToWorker): void {
    this.#worker.postMessage(message);
  }
}
