import type { Watcher } from "../runtime.ts";

const LONG_FRAME = "long-animation-frame";

interface ScriptTiming extends PerformanceEntry {
  invoker: string;
  sourceURL: string;
  sourceFunctionName: string;
  /** -1 if it is not known. */
  sourceCharPosition: number;
}

/** Reports the browser's long animation frames, and the callbacks that ran in them. */
export function watchLongFrames(
  { longFrame, callback }: Pick<NonNullable<Watcher["measure"]>, "longFrame" | "callback">,
  signal: AbortSignal,
): void {
  if (!PerformanceObserver.supportedEntryTypes.includes(LONG_FRAME)) return;
  const observer = new PerformanceObserver((list) => {
    for (const entry of list.getEntries() as (PerformanceEntry & { scripts?: ScriptTiming[] })[]) {
      longFrame(performance.now() - entry.startTime, entry.duration);
      for (const script of entry.scripts ?? []) {
        const { sourceFunctionName: name, sourceURL: file, sourceCharPosition: at, duration: ms, invoker: by } = script;
        callback(performance.now() - script.startTime, { name, file, offset: at < 0 ? undefined : at, ms, by });
      }
    }
  });
  observer.observe({ type: LONG_FRAME });
  signal.addEventListener("abort", () => observer.disconnect());
}
