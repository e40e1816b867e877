import { connect, type IClientOptions } from "mqtt";
import { topicMatcher } from "../../shared/protocol/filters.ts";
import type { Connection, OnMessage } from "./connection.ts";

interface Subscriber {
  onMessage: OnMessage;
  onReady?: () => void;
}

/** A connection over MQTT.js, for a worker or for Node. */
export function openConnection(url: string, options: IClientOptions = {}): Connection {
  const client = connect(url, {
    clientId: `dashboard-${Math.random().toString(36).slice(2, 12)}`,
    keepalive: 10,
    connectTimeout: 5000,
    reconnectOnConnackError: true,
    resubscribe: false,
    ...options,
  });
  const subscriptions = new Map<string, Set<Subscriber>>();
  /** Only filters with a wildcard need a matcher. The hundreds of exact topics on the Fleet page are looked up. */
  const matchers = new Map<string, (topic: string) => boolean>();

  function request(filter: string, subscribers: Subscriber[]): void {
    client.subscribe(filter, { qos: 0 }, (error) => {
      if (error) return;
      for (const one of subscribers) if (subscriptions.get(filter)?.has(one)) one.onReady?.();
    });
  }

  client.on("connect", () => {
    for (const [filter, subscribers] of subscriptions) request(filter, [...subscribers]);
  });
  client.on("message", (topic, payload) => {
    const deliver = (filter: string): void =>
      subscriptions.get(filter)?.forEach((one) => void one.onMessage(topic, payload));
    deliver(topic);
    for (const [filter, matches] of matchers) if (matches(topic)) deliver(filter);
  });
  // Each failure also closes the connection, which is reported and retried.
  client.on("error", () => {});

  return {
    subscribe(filter, onMessage, onReady) {
      const subscriber = { onMessage, onReady };
      const subscribers = (subscriptions.get(filter) ?? new Set()).add(subscriber);
      subscriptions.set(filter, subscribers);
      if (/[#+]/.test(filter)) matchers.set(filter, topicMatcher(filter));
      if (client.connected) request(filter, [subscriber]);
      return () => {
        if (!subscribers.delete(subscriber) || subscribers.size > 0) return;
        subscriptions.delete(filter);
        matchers.delete(filter);
        if (client.connected) client.unsubscribe(filter);
      };
    },
    onConnected(listener) {
      const up = (): void => listener(true);
      const down = (): void => listener(false);
      client.on("connect", up).on("close", down);
      return () => void client.off("connect", up).off("close", down);
    },
    close: () => void client.end(true),
  };
}
