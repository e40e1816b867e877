import { isParts, type Reading } from "../../../../shared/values/reading.ts";

const decimals = new Intl.NumberFormat("en", { maximumFractionDigits: 3, useGrouping: false, signDisplay: "negative" });

/** Formats to a thousandth, which is the protocol's quantum. A smaller or huge number gets an exponent. */
export function formatPart(value: number): string {
  const size = Math.abs(value);
  return size > 0 && (size < 0.001 || size >= 1e16) ? value.toExponential(2) : decimals.format(value);
}

export function formatReading(reading: Reading, unit = ""): string {
  if (reading === null) return "–";
  if (reading === "") return '""';
  if (typeof reading === "number") return `${formatPart(reading)} ${unit}`.trim();
  return isParts(reading) ? `${Object.values(reading).map(formatPart).join(", ")} ${unit}`.trim() : String(reading);
}
