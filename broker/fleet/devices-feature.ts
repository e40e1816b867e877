import { type Device, forgetDevice, getTwin, listDevices } from "../../shared/api/devices.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import { type DeviceKey, devicePath, upTopic } from "../../shared/protocol/topics.ts";
import type { Core, Feature } from "../feature.ts";
import { route } from "../http/route.ts";
import type { DeviceState } from "./devices.ts";
import { FrameRates } from "./frame-rates.ts";
import { readTwin } from "./twin-reader.ts";

const byName = new Intl.Collator("en", { numeric: true });

/** The fleet: each device's row, and its twin now. */
export function startDevices(core: Core): Feature {
  const { store, recorder, devices, broker, changed } = core;
  const frameRates = new FrameRates();
  recorder.onRecord((recorded) =>
    frameRates.take(recorded, recorded.reading && devices.get(recorded.reading.key)?.clock.session),
  );
  devices.on("change", (_device, cause) => {
    changed("devices");
    if (cause === "session" || cause === "status") changed("sessions");
  });

  function find(key: DeviceKey): DeviceState {
    const state = devices.get(key);
    if (!state) throw new ApiError(404, `There is no device ${devicePath(key)}. "playtwin devices" lists them.`);
    return state;
  }

  async function describe(state: DeviceState): Promise<Device> {
    const { game, device, status, clock } = state;
    const { session, lastSeen } = clock;
    const presence = devices.presence(state);
    const { missing = 0, errors = 0 } = (await store.session({ game, device, session })) ?? {};
    const { build, platform, tags = [] } = status ?? {};
    const fps = frameRates.of(state, session);
    return {
      game,
      device,
      online: presence === "live",
      presence,
      session,
      lastSeen,
      build,
      platform,
      tags,
      missing,
      errors,
      fps,
    };
  }

  const routes = [
    route(listDevices, ({ query }) => {
      const sorted = devices.list(query.game).sort((a, b) => byName.compare(devicePath(a), devicePath(b)));
      return Promise.all(sorted.map(describe));
    }),
    route(getTwin, async ({ params }) => {
      const state = find(params);
      const key = { ...params, session: state.clock.session };
      const twin = await readTwin(core, key, (await store.session(key))?.durationMs ?? 0, { liveOnly: true });
      const online = devices.presence(key) === "live";
      return { ...twin, online, manifest: twin.manifest ?? state.manifest ?? null };
    }),
    route(forgetDevice, async ({ params, grant }) => {
      devices.forget(find(params));
      frameRates.forget(params);
      const retained = await broker.retained(upTopic(params, "#"));
      const clear = { qos: 1, retain: true, payload: new Uint8Array() } as const;
      await Promise.all(retained.map(({ topic }) => broker.publish({ ...clear, topic }, grant.name)));
      await store.committed();
      changed("devices");
      return { ok: true } as const;
    }),
  ];
  return { routes };
}
