import { create } from "zustand";
import { persist } from "zustand/middleware";

interface Settings {
  targetFps: number;
  /** The counter that is drawn over the frame strip. */
  stripCounter?: string;
}

/** What the frame strip and the profiler's panel share. The browser remembers it. */
export const useSettings = create<Settings>()(persist(() => ({ targetFps: 60 }), { name: "playtwin-profiler" }));

export const useTargetMs = (): number => useSettings((settings) => 1000 / settings.targetFps);
