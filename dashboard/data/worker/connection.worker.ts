import "../no-eval.ts";
import { createApi } from "../../../shared/api/client.ts";
import { CONSOLE_PREFIX } from "../../../shared/protocol/topics.ts";
import { CONSOLE_URL, WEBSOCKET_URL } from "../console-url.ts";
import { inflateRecords } from "../entries.ts";
import { openConnection } from "../mqtt-connection.ts";
import { PageQueue } from "./page-queue.ts";
import { WallFeed } from "./wall-feed.ts";
import type { ToWorker } from "./worker-messages.ts";

const WALL_PERIOD_MS = 33;

// A worker's timers are not throttled in a hidden tab, so MQTT.js needs no second worker for its keep-alive.
const connection = openConnection(WEBSOCKET_URL, { timerVariant: "native" });
const queue = new PageQueue((batch) => postMessage(batch));
const unsubscribes = new Map<number, () => void>();

const wall = new WallFeed(createApi({ server: CONSOLE_URL, fetch }), connection);
let wallTimer: ReturnType<typeof setInterval> | undefined;

function postMiniatures(): void {
  const miniatures = queue.isBusy ? undefined : wall.changes(performance.now());
  if (miniatures?.size) queue.push({ type: "miniatures", miniatures });
}

connection.onConnected((connected) => queue.push({ type: "connected", connected }));

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  if (data.type === "taken") queue.taken();
  if (data.type === "watch") {
    wall.watch(data.sessions);
    clearInterval(wallTimer);
    if (data.sessions.length > 0) wallTimer = setInterval(postMiniatures, WALL_PERIOD_MS);
  }
  if (data.type === "subscribe") {
    const { id, filter } = data;
    // The payload is copied, because it is a view, and posting it would clone the whole buffer behind it.
    const prepare = filter.startsWith(`${CONSOLE_PREFIX}feed/`)
      ? inflateRecords
      : (bytes: Uint8Array) => new Uint8Array(bytes);
    const unsubscribe = connection.subscribe(
      filter,
      (topic, payload) => queue.push({ type: "message", id, topic, payload: prepare(payload) }),
      () => queue.push({ type: "ready", id }),
    );
    unsubscribes.set(id, unsubscribe);
  }
  if (data.type === "unsubscribe") {
    unsubscribes.get(data.id)?.();
    unsubscribes.delete(data.id);
  }
});
