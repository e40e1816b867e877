import { useChoice } from "../../ui/address-state.ts";

const VIEW_NAMES = ["analyzer", "findings", "timeline", "hierarchy", "counters"];

/** The profiler's open view, which is part of the address. */
export const useViewName = (): [string, (name: string) => void] => useChoice("profiler", VIEW_NAMES);
