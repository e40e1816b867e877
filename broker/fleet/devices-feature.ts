import {
  type Device,
  fleetPeriodMs,
  forgetDevice,
  getTwin,
  listDevices,
  pageDevices,
} from "../../shared/api/devices.ts";
import { ApiError } from "../../shared/api/endpoint.ts";
import { type DeviceKey, devicePath, upTopic } from "../../shared/protocol/topics.ts";
import type { Core, Feature } from "../feature.ts";
import { jsonArray } from "../http/json-array.ts";
import { route } from "../http/route.ts";
import type { SessionBrief } from "../store/store.ts";
import { countsByGame, devicesByName, pageOfDevices } from "./device-pages.ts";
import type { DeviceState } from "./devices.ts";
import { FrameRates } from "./frame-rates.ts";
import { readTwin } from "./twin-reader.ts";

const PAGE_DEVICES = 250;
/** Past this many, someone is always coming or going, and an open Fleet page would ask for them all without a pause. */
const MOST_ANNOUNCED_AT_ONCE = 2000;

function* inPages(states: DeviceState[]): Iterable<DeviceState[]> {
  for (let at = 0; at < states.length; at += PAGE_DEVICES) yield states.slice(at, at + PAGE_DEVICES);
}

/** The fleet: each device's row, and its twin now. */
export function startDevices(core: Core): Feature {
  const { store, recorder, devices, broker, changed } = core;
  const frameRates = new FrameRates();
  recorder.onRecord(({ reading }) => {
    if (reading?.placed.kind !== "profile" && reading?.placed.kind !== "status") return;
    const { key, placed } = reading;
    if (key.session !== devices.get(key)?.clock.session) return;
    if (placed.kind === "profile") frameRates.take(key, placed.value);
    else if (placed.value.online) frameRates.hear(key, placed.t);
  });
  devices.on("returned", (device) => frameRates.welcome({ ...device, session: device.clock.session }));
  devices.on("dropped", (device) => frameRates.forget(device));
  let announcement: NodeJS.Timeout | undefined;
  devices.on("change", (_device, cause) => {
    if (devices.inMemory <= MOST_ANNOUNCED_AT_ONCE) changed("devices");
    else {
      announcement ??= setTimeout(() => {
        announcement = undefined;
        changed("devices");
      }, fleetPeriodMs(devices.inMemory)).unref();
    }
    if (cause === "session" || cause === "status") changed("sessions");
  });

  function find(key: DeviceKey): DeviceState {
    const state = devices.get(key);
    if (!state) throw new ApiError(404, `There is no device ${devicePath(key)}. "playtwin devices" lists them.`);
    return state;
  }

  function doingsOf(
    state: DeviceState,
    presence: Device["presence"],
    draws: boolean,
  ): Pick<Device, "activity" | "left" | "fps"> {
    const { game, device, clock, status, paused, left } = state;
    // A status that still says online is from before a crash of the console.
    if (presence === "offline") return { left: status?.online ? "dropped" : left, fps: [] };
    if (paused !== undefined) return { activity: paused === "hidden" ? "hidden" : "paused", fps: [] };
    const now = presence === "live" && draws ? frameRates.of({ game, device, session: clock.session }) : { fps: [] };
    // Without a status, nothing says that a silent device is still there.
    return now.activity === "frozen" && !status ? { fps: [] } : now;
  }

  function describe(state: DeviceState, current: SessionBrief | undefined): Device {
    const { game, device, status, clock } = state;
    const { session, lastSeen } = clock;
    const presence = devices.presence(state);
    const { missing = 0, errors = 0, kinds = [], holding } = current ?? {};
    const { build, platform, tags = [] } = status ?? {};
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
      hasTwin: kinds.some((kind) => kind === "board" || (!holding && ["scene", "physics", "screen"].includes(kind))),
      holding,
      errors,
      ...doingsOf(state, presence, kinds.includes("profile")),
    };
  }

  async function describeAll(states: DeviceState[]): Promise<Device[]> {
    const keys = states.map(({ game, device, clock }) => ({ game, device, session: clock.session }));
    const sessions = await store.sessionBriefs(keys);
    return states.map((state, i) => describe(state, sessions[i]));
  }

  async function* described(pages: AsyncIterable<DeviceState[]> | Iterable<DeviceState[]>): AsyncIterable<Device[]> {
    for await (const states of pages) yield await describeAll(states);
  }

  const routes = [
    route(listDevices, ({ query }) => jsonArray(described(devicesByName(core, query)))),
    route(pageDevices, async ({ query }) => {
      const { states, next } = await pageOfDevices(core, query);
      const rest = JSON.stringify({ next, games: await countsByGame(core) }).slice(1);
      return jsonArray(described(inPages(states)), ['{"devices":', `,${rest}`]);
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
      const retained = await broker.retained(upTopic(params, "#"));
      const clear = { qos: 1, retain: true, payload: new Uint8Array() } as const;
      await Promise.all(retained.map(({ topic }) => broker.publish({ ...clear, topic }, grant.name)));
      await store.committed();
      changed("devices");
      return { ok: true } as const;
    }),
  ];
  return { routes, close: () => clearTimeout(announcement) };
}
