const fraction = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
const scientific = new Intl.NumberFormat("en", { maximumSignificantDigits: 6, notation: "scientific" });
const tenths = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

/** Formats a game's own number, whose scale is unknown: six digits, or the whole integer part if that is longer. */
export function formatFigure(value: number | null | undefined, unit = ""): string {
  if (typeof value !== "number") return "–";
  const size = Math.abs(value);
  const isFar = size >= 1e15 || (size > 0 && size < 1e-6);
  const format = isFar ? scientific : size >= 1e5 || unit === "%" ? tenths : fraction;
  return `${format.format(value || 0)}\u00a0${unit}`.trim();
}
