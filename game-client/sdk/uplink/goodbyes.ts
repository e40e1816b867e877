import type { IClientOptions, MqttClient } from "mqtt";

/**
 * Says goodbye for a page or process that ends normally without `close()`. There is no time to wait for anything, so
 * each connection publishes its own will at once, with a time added. The console tells a quit from a crash by that.
 */
export class Goodbyes {
  readonly #open = new Set<() => void>();

  /** `now` gives session time. */
  watch(client: MqttClient, { will }: IClientOptions, now: () => number): MqttClient {
    if (!will) return client;
    const say = (): void => {
      if (!client.connected) return;
      const payload = JSON.stringify({ ...JSON.parse(String(will.payload)), t: now() });
      client.publish(will.topic, payload, { qos: will.qos, retain: will.retain }, () => {});
      // MQTT.js would write it in the next tick, which never comes.
      while (client.stream.writableCorked) client.stream.uncork();
    };
    this.#open.add(say);
    return client.once("close", () => this.#open.delete(say));
  }

  sayAll(): void {
    for (const say of this.#open) say();
  }
}
