import { randomId } from "../names.ts";
import type { StartTrace } from "../profiler/stack-sampler.ts";
import type { Runtime, Watcher } from "../runtime.ts";
import { watchFrames } from "./animation-frames.ts";
import { watchLongFrames } from "./long-frames.ts";
import { watchFaults } from "./page-faults.ts";
import { onRenderer } from "./three-renderers.ts";
import { storageName } from "./worker-messages.ts";
import { startWorkerUplink } from "./worker-uplink.ts";

const DEVICE_KEY = "playtwin/device";

/** Browsers name one another in their user agent, so the order matters. */
const BROWSERS = { Edg: "Edge", OPR: "Opera", Firefox: "Firefox", Chrome: "Chrome", Version: "Safari" };

function describeBrowser(agent: string): string {
  const system = /iPhone|iPad|Android|Windows|Mac OS|CrOS/.exec(agent)?.[0] ?? "Linux";
  for (const [token, name] of Object.entries(BROWSERS)) {
    const version = new RegExp(`${token}/(\\d+)`).exec(agent)?.[1];
    if (version) return `${name} ${version}, ${system}`;
  }
  return agent.slice(0, 256);
}

function measure(measurer: NonNullable<Watcher["measure"]>, signal: AbortSignal): void {
  signal.addEventListener("abort", onRenderer(measurer.renderer));
  watchFrames(measurer, signal);
  watchLongFrames(measurer, signal);
}

/** The interval for the JS Self-Profiling API. Chromium samples no faster than this, and on Windows every 16 ms. */
const SAMPLE_MS = 10;
const { Profiler } = globalThis as { Profiler?: new (options: object) => ReturnType<StartTrace> };

export const browserRuntime: Runtime = {
  defaultDevice() {
    const fresh = `web-${randomId()}`;
    try {
      const device = localStorage.getItem(DEVICE_KEY) ?? fresh;
      localStorage.setItem(DEVICE_KEY, device);
      return device;
    } catch {
      // A sandboxed frame has no storage.
      return fresh;
    }
  },
  platform: () => describeBrowser(navigator.userAgent),
  heapBytes: () => (performance as { memory?: { usedJSHeapSize: number } }).memory?.usedJSHeapSize,

  // A page may have a `Profiler` of its own, such as a game's class.
  stacks: String(Profiler).includes("[native code]")
    ? Profiler && ((maxBufferSize) => new Profiler({ sampleInterval: SAMPLE_MS, maxBufferSize }))
    : "unsupported",

  storageBlocked() {
    try {
      // A browser blocks all of a page's storage together, and only localStorage reports that synchronously.
      globalThis.localStorage?.getItem(DEVICE_KEY);
      return false;
    } catch {
      return true;
    }
  },

  configMemory(settings) {
    const key = `${storageName(settings)}/config`;
    return { read: () => localStorage.getItem(key) ?? undefined, write: (text) => localStorage.setItem(key, text) };
  },

  startUplink: startWorkerUplink,
  reportControls: async () => (await import("../report/report-controls.ts")).addReportControls,

  watch({ faults, hidden, leaving, measure: measurer }) {
    const stopper = new AbortController();
    const { signal } = stopper;
    if (faults) watchFaults(faults, signal);
    // A game may itself run in a worker, which has no page.
    if (typeof document !== "undefined") {
      document.addEventListener("visibilitychange", () => hidden(document.hidden), { signal });
      addEventListener("pagehide", leaving, { signal });
      if (document.hidden) hidden(true);
      if (measurer) measure(measurer, signal);
    }
    return () => stopper.abort();
  },
};
