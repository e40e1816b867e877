export type OnMessage = (topic: string, payload: Uint8Array) => void;

/** The dashboard's MQTT connection to the console. It reconnects by itself. */
export interface Connection {
  /**
   * Subscribes at QoS 0, and returns the function that ends the subscription. `onReady` is called once messages
   * flow, and again whenever some may have been missed: whatever is read over HTTP after it leaves no hole.
   */
  subscribe(filter: string, onMessage: OnMessage, onReady?: () => void): () => void;
  /** Calls back with each change of state, and with each failed attempt. Returns the function that stops that. */
  onConnected(listener: (connected: boolean) => void): () => void;
  close(): void;
}
