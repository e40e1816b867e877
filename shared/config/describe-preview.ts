import { counted } from "../analysis/words.ts";
import type { Preview } from "../api/config.ts";
import { formatPath } from "./values.ts";

const devices = (count: number): string => counted(count, "device");

/** A preview in sentences, the same in the dashboard and the CLI. */
export function describePreview(preview: Preview): { reach: string; warnings: string[] } {
  const { reaches, online, unchanged, replacesUnadopted, unknownKeys } = preview;
  const reach = reaches > 0 ? `Reaches ${devices(reaches)}, ${online} online.` : "Reaches no device now.";
  const warnings = [
    replacesUnadopted > 0 &&
      `It replaces config that ${devices(replacesUnadopted)} got elsewhere. Adopt that first to keep it.`,
    unknownKeys.length > 0 &&
      `What these devices run has no key ${unknownKeys.map(formatPath).join(", ")}. It is stored, and sent once a build has it.`,
  ];
  return {
    reach: unchanged > 0 ? `${reach} No change on ${devices(unchanged)}.` : reach,
    warnings: warnings.filter((warning) => warning !== false),
  };
}
