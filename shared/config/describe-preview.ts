import { counted, listed } from "../analysis/words.ts";
import type { Effect, Preview } from "../api/config.ts";
import { formatChange, formatPath } from "./values.ts";

const MAX_NAMED = 3;

const devices = (count: number): string => counted(count, "device");

/** Whom an effect is on: a few by name, and more by their number. */
const whoIn = ({ count, devices: names }: Effect): string =>
  count <= MAX_NAMED && names.length === count ? listed(names.toSorted()) : devices(count);

/** What the devices of an effect run before and after. */
export const describeEffect = (effect: Effect): string =>
  `On ${whoIn(effect)}${effect.varies ? ", for example" : ""}: ${effect.changes.map(formatChange).join(", ")}`;

/** A preview in sentences, the same in the dashboard and the CLI. */
export function describePreview(preview: Preview): { reach: string; warnings: string[] } {
  const { reaches, online, unchanged, neverConnected, replacesUnadopted, unknownKeys } = preview;
  const reach = reaches > 0 ? `Reaches ${devices(reaches)}, ${online} online.` : "Reaches no device now.";
  const warnings = [
    neverConnected > 0 &&
      `Never connected: ${devices(neverConnected)}. Such a device starts with these values alone, until it has reported any config that it had.`,
    replacesUnadopted > 0 && `It replaces config that ${devices(replacesUnadopted)} got elsewhere.`,
    unknownKeys.length > 0 &&
      `What these devices run has no key ${unknownKeys.map(formatPath).join(", ")}. It is stored, and sent once a build has it.`,
  ];
  return {
    reach: unchanged > 0 ? `${reach} No change on ${devices(unchanged)}.` : reach,
    warnings: warnings.filter((warning) => warning !== false),
  };
}

/** What a change does to a layer's `replace`, which reaches devices that the console has not seen too. */
export function describeReplace(before: boolean | undefined, after: boolean | undefined): string | undefined {
  if (after === undefined || after === (before ?? false)) return undefined;
  return after
    ? "Its devices, seen or not, lose what they had from elsewhere."
    : "Its devices get back what they had from elsewhere.";
}
