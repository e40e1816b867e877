import type { Faults } from "../runtime.ts";

const LEAST_FAILED_STATUS = 400;

/** Reports uncaught errors, resources that did not load, and lost WebGL contexts. */
export function watchFaults(faults: Faults, signal: AbortSignal): void {
  // Capture, because an element's errors do not bubble, and to see an error before the game's handler logs it.
  const early = { signal, capture: true };
  addEventListener(
    "error",
    (event: Event) => {
      if (event.target === globalThis)
        return faults.uncaught((event as ErrorEvent).error ?? (event as ErrorEvent).message);
      const { currentSrc, src, href } = event.target as { currentSrc?: unknown; src?: unknown; href?: unknown };
      const address = currentSrc || src || href;
      // An element with an empty `src` reports the page's own address, which is not a failed resource.
      if (typeof address === "string" && address && address !== location.href.split("#")[0]) faults.resource(address);
    },
    early,
  );
  addEventListener("unhandledrejection", (event) => faults.uncaught(event.reason), early);
  addEventListener("webglcontextlost", () => faults.contextLost(), early);

  // A failed `fetch`, or an image that is not in the page, raises no event on the window. Its timing entry shows it.
  const observer = new PerformanceObserver((list) => {
    for (const { name, responseStatus } of list.getEntries() as PerformanceResourceTiming[]) {
      if (responseStatus >= LEAST_FAILED_STATUS && !name.endsWith("/favicon.ico"))
        faults.resource(name, responseStatus);
    }
  });
  observer.observe({ type: "resource", buffered: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
