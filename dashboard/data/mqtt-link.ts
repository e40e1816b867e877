import mqtt, { type IClientOptions } from "mqtt";
import { topicMatcher } from "../../shared/protocol/filters.ts";
import type { Link, OnMessage } from "./link.ts";

interface Subscriber {
  onMessage: OnMessage;
  onReady?: () => void;
}

interface Subscription {
  matches: (topic: string) => boolean;
  subscribers: Set<Subscriber>;
}

/** A link over MQTT.js, for a worker or for Node. */
export function connectLink(url: string, options: IClientOptions = {}): Link {
  const client = mqtt.connect(url, {
    clientId: `dashboard-${Math.random().toString(36).slice(2, 12)}`,
    keepalive: 10,
    connectTimeout: 5000,
    reconnectOnConnackError: true,
    resubscribe: false,
    ...options,
  });
  const subscriptions = new Map<string, Subscription>();

  function request(filter: string, subscribers: Subscriber[]): void {
    client.subscribe(filter, { qos: 0 }, (error) => {
      if (error) return;
      for (const one of subscribers) if (subscriptions.get(filter)?.subscribers.has(one)) one.onReady?.();
    });
  }

  client.on("connect", () => {
    for (const [filter, { subscribers }] of subscriptions) request(filter, [...subscribers]);
  });
  client.on("message", (topic, payload) => {
    for (const { matches, subscribers } of subscriptions.values()) {
      if (matches(topic)) for (const { onMessage } of subscribers) onMessage(topic, payload);
    }
  });
  // Each failure also closes the connection, which is reported and retried.
  client.on("error", () => {});

  return {
    subscribe(filter, onMessage, onReady) {
      const subscriber = { onMessage, onReady };
      const subscription = subscriptions.get(filter) ?? { matches: topicMatcher(filter), subscribers: new Set() };
      subscriptions.set(filter, subscription);
      subscription.subscribers.add(subscriber);
      if (client.connected) request(filter, [subscriber]);
      return () => {
        if (!subscription.subscribers.delete(subscriber) || subscription.subscribers.size > 0) return;
        subscriptions.delete(filter);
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
