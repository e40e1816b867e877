import type { Registry } from "prom-client";
import { getMetrics } from "../shared/api/console.ts";
import { presences } from "../shared/timeline/presence.ts";
import type { Core, Feature } from "./feature.ts";
import { route } from "./http/route.ts";

interface Traffic {
  messages: number;
  bytes: number;
}

/** Every figure is read when it is scraped, so the message path pays only for two additions. */
async function createRegistry(core: Core, traffic: Traffic): Promise<Registry> {
  const { store, broker, devices, problems, recorder, upstream } = core;
  const { Counter, Gauge, Registry, collectDefaultMetrics } = await import("prom-client");
  const registry = new Registry();
  const about = (name: string, help: string) => ({ name: `playtwin_${name}`, help, registers: [registry] });
  const gauge = (name: string, help: string, read: () => number): void => {
    const metric = new Gauge({ ...about(name, help), collect: (): void => metric.set(read()) });
  };
  const counter = (name: string, help: string, read: () => number): void => {
    const collect = (): void => {
      metric.reset();
      metric.inc(read());
    };
    const metric = new Counter({ ...about(name, help), collect });
  };

  collectDefaultMetrics({ register: registry });
  // prom-client names these gauges as counters, which Prometheus' linter refuses. Each is the sum of one that stays.
  for (const kind of ["handles", "requests", "resources"]) registry.removeSingleMetric(`nodejs_active_${kind}_total`);
  counter("messages_total", "Live messages recorded.", () => traffic.messages);
  counter("payload_bytes_total", "Payload bytes of the live messages recorded.", () => traffic.bytes);
  counter("problems_total", "Refusals, unreadable payloads and other problems.", () => problems.total);
  counter(
    "payloads_skimmed_total",
    "Packed payloads that were taken by their heads alone.",
    () => recorder.runReader.skimmed,
  );
  gauge("mqtt_connections", "Open MQTT connections.", () => broker.connections);
  gauge("store_bytes", "The store's size on disk.", () => store.usage().bytes);
  gauge("store_max_bytes", "The store's size cap.", () => store.usage().maxBytes);
  gauge("store_messages", "Messages in the recording.", () => store.usage().messages);
  gauge("store_backlog_bytes", "Bytes that wait to be committed or indexed.", () => store.backlogBytes);
  gauge("store_disk_full", "1 while a full disk stops acknowledgements.", () =>
    Number(store.usage().state === "diskFull"),
  );
  if (upstream) gauge("upstream_connected", "1 while the upstream link is up.", () => Number(upstream.state.connected));
  const fleet = new Gauge({
    ...about("devices", "Devices by game and presence."),
    labelNames: ["game", "presence"],
    collect: async (): Promise<void> => {
      const counts = await store.deviceCounts();
      fleet.reset();
      for (const [game, count] of counts) {
        for (const presence of presences) fleet.set({ game, presence }, presence === "offline" ? count : 0);
      }
      for (const device of devices.list().filter(({ game }) => counts.has(game))) {
        fleet.dec({ game: device.game, presence: "offline" });
        fleet.inc({ game: device.game, presence: devices.presence(device) });
      }
    },
  });
  return registry;
}

export function startMetrics(core: Core): Feature {
  const traffic: Traffic = { messages: 0, bytes: 0 };
  core.recorder.onRecord(({ message }) => {
    traffic.messages++;
    traffic.bytes += message.payload.length;
  });
  let created: Promise<Registry> | undefined;
  const metrics = route(getMetrics, async () => {
    created ??= createRegistry(core, traffic);
    const registry = await created;
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  });
  return { routes: [metrics] };
}
