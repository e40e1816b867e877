import { gunzipSync, gzipSync } from "fflate";
import mqtt from "mqtt";
import { messageOf } from "../names.ts";
import type { GivenSettings } from "../orders.ts";
import { type Pulse, startPulse, withoutSuspension } from "../profiler/suspension.ts";
import { toChunk } from "../uplink/chunk.ts";
import { encodeJson } from "../uplink/encoder.ts";
import { Goodbyes } from "../uplink/goodbyes.ts";
import type { DeviceStorage } from "../uplink/storage.ts";
import { Uplink } from "../uplink/uplink.ts";
import { databaseStorage } from "./database-storage.ts";
import type { LeftOver } from "./last-words.ts";
import { type FromWorker, type Start, sizeOf, storageName, type ToWorker } from "./worker-messages.ts";

const REPORT_TAKEN_BYTES = 4 * 1024 * 1024;
const REPORT_STORED_MS = 100;

const gzip = (bytes: Uint8Array): Uint8Array => gzipSync(bytes, { mtime: 0 });
const notify = (message: FromWorker): void => postMessage(message);

const goodbyes = new Goodbyes();
let uplink: Uplink | undefined;
/** Absent on a simulated clock, because a suspended process does not advance that. */
let pulse: Pulse | undefined;
let takenBytes = 0;
/** A worker cannot read the game's clock, so it estimates session time from the time of the last order. */
let lastT = 0;
let originMs = Infinity;

let unreported = 0;
let reporting = false;

async function reportStored(): Promise<void> {
  if (reporting) return;
  reporting = true;
  while (unreported > 0) {
    await new Promise((resolve) => setTimeout(resolve, REPORT_STORED_MS));
    const count = unreported;
    unreported = 0;
    const seqs = await uplink?.stored();
    if (seqs) notify({ type: "stored", count, seqs });
  }
  reporting = false;
}

/** Opens the device's storage, and adds what earlier pages left in localStorage to its outbox before that is read. */
function storageWith(settings: GivenSettings, leftOver?: LeftOver): DeviceStorage {
  const storage = databaseStorage(storageName(settings));
  const adding = (leftOver?.runs ?? []).map(async ({ session, messages }) => {
    const encoded = messages.map(({ kind, seq, t, json }) => ({
      ...encodeJson({ session, seq, t }, kind, json, gzip),
      serial: 0,
    }));
    await storage.outbox.put(`${session}.last`, toChunk(encoded));
  });
  const added = Promise.allSettled(adding);
  return { ...storage, outbox: { ...storage.outbox, entries: () => added.then(storage.outbox.entries) } };
}

function start({ settings, simulated, leftOver }: Start): void {
  originMs = performance.now();
  const now = (): number => (simulated ? lastT : Math.max(lastT, Math.round(performance.now() - originMs)));
  if (!simulated) pulse = startPulse();
  try {
    uplink = new Uplink(settings, {
      schemes: ["ws", "wss"],
      now,
      connect: (url, options) => goodbyes.watch(mqtt.connect(url, options), options, now),
      gzip,
      gunzip: (bytes) => gunzipSync(bytes),
      openStorage: () => storageWith(settings, leftOver),
      notify,
    });
    if (leftOver?.lost) uplink.take({ type: "save", t: 0, losses: [{ cause: "outboxFull", count: leftOver.lost }] });
  } catch (error) {
    notify({ type: "failed", reason: messageOf(error) });
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data === "goodbye") return goodbyes.sayAll();
  if (!Array.isArray(data)) return start(data);
  for (const order of data) {
    lastT = order.t;
    originMs = performance.now() - order.t;
    takenBytes += sizeOf(order);
    uplink?.take(pulse ? withoutSuspension(order, pulse, performance.now()) : order);
    if (order.type !== "json") continue;
    unreported++;
    void reportStored();
  }
  if (takenBytes < REPORT_TAKEN_BYTES) return;
  notify({ type: "taken", bytes: takenBytes });
  takenBytes = 0;
});
