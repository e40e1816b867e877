import { AsyncLocalStorage } from "node:async_hooks";
import { Socket } from "node:net";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { getHeapStatistics } from "node:v8";
import { gunzipSync, gzipSync } from "node:zlib";
import mqtt from "mqtt";
import { defaultLimits } from "../../../shared/protocol/limits.ts";
import type { GivenSettings } from "../orders.ts";
import type { Runtime, Watcher } from "../runtime.ts";
import { Goodbyes } from "../uplink/goodbyes.ts";
import { Uplink } from "../uplink/uplink.ts";
import { fileStorage, readText, replaceFile } from "./file-storage.ts";
import { pausedWhereSuspended } from "./pulse-thread.ts";

function folderOf({ storage, game, device }: GivenSettings): string {
  const root =
    typeof storage === "string" ? storage : process.env.PLAYTWIN_SDK_DIR || join(homedir(), ".playtwin", "sdk");
  return join(root, encodeURIComponent(`${game}@${device}`).replace("%40", "@"));
}

function joinWrites(stream: Writable): void {
  stream._writev = (writes, done) => stream._write(Buffer.concat(writes.map(({ chunk }) => chunk)), "binary", done);
}

// One pair of listeners serves every twin. `uncaughtExceptionMonitor` does not change how Node handles the error.
const watchers = new Set<Watcher>();
const onError = (error: unknown): void => {
  for (const watcher of watchers) watcher.faults?.uncaught(error);
};
const goodbyes = new Goodbyes();
const onExit = (code: number): void => {
  for (const watcher of watchers) watcher.leaving();
  if (code === 0) goodbyes.sayAll();
};

/** Node runs the uplink on the game's own thread, so that a process can hold thousands of twins. */
export const nodeRuntime: Runtime = {
  defaultDevice: () =>
    hostname()
      .replace(/[^\w-]/g, "-")
      .slice(0, 64),
  platform: () => `Node ${process.versions.node}, ${process.platform} ${process.arch}`,
  heapBytes: () => getHeapStatistics().used_heap_size,
  flowStorage: () => new AsyncLocalStorage(),

  configMemory(settings) {
    const file = (): string => join(folderOf(settings), "config.json");
    return { read: () => readText(file()), write: (text) => replaceFile(file(), text) };
  },

  startUplink(settings, { now, simulated }, onNotice) {
    const uplink = new Uplink(settings, {
      schemes: ["ws", "wss", "mqtt", "mqtts"],
      now,
      connect(url, options) {
        const client = mqtt.connect(url, options);
        // Otherwise a small packet can wait 40 ms for the acknowledgement of the one before it.
        if (client.stream instanceof Socket) client.stream.setNoDelay(true);
        // Otherwise each field of a packet goes as a WebSocket frame of its own.
        else joinWrites(client.stream as Writable);
        return goodbyes.watch(client, options, now);
      },
      // A copy, because zlib returns a view of a 16 kB buffer, which the outbox would keep alive uncounted.
      gzip: (bytes) => new Uint8Array(gzipSync(bytes)),
      gunzip: (bytes) => gunzipSync(bytes, { maxOutputLength: defaultLimits.maxInflatedBytes }),
      openStorage: () => fileStorage(folderOf(settings), settings.session),
      notify: (notice) => queueMicrotask(() => onNotice(notice)),
    });
    return (order) => uplink.take(simulated ? order : pausedWhereSuspended(order));
  },

  watch(watcher) {
    if (watchers.size === 0) process.on("uncaughtExceptionMonitor", onError).on("exit", onExit);
    watchers.add(watcher);
    return () => {
      watchers.delete(watcher);
      if (watchers.size === 0) process.off("uncaughtExceptionMonitor", onError).off("exit", onExit);
    };
  },
};
