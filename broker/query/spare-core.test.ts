import { availableParallelism } from "node:os";
import { afterEach, expect, test, vi } from "vitest";
import { SpareCore } from "./spare-core.ts";

afterEach(() => void vi.useRealTimers().restoreAllMocks());

test("a core is spare until the console's own threads have used nearly all of them for half a second", () => {
  vi.useFakeTimers();
  const usage = vi.spyOn(process, "cpuUsage");
  const core = new SpareCore();
  function existsAfter(ms: number, cores: number): boolean {
    usage.mockReturnValue({ user: 1000 * ms * cores, system: 0 });
    vi.advanceTimersByTime(ms);
    return core.exists;
  }
  const all = availableParallelism();
  expect([existsAfter(100, all), existsAfter(1000, all), existsAfter(1000, all / 2)]).toEqual([true, false, true]);
});
