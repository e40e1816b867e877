import { getNiceTickValues } from "recharts";

const COUNT = 4;
/** As many digits as a double holds exactly. */
const DIGITS = { maximumSignificantDigits: 15 };
/** A longer label would leave the chart no room. */
const MAX_LABEL_CHARS = 16;

const plain = new Intl.NumberFormat("en", DIGITS);
const scientific = new Intl.NumberFormat("en", { ...DIGITS, notation: "scientific" });

/** Formats a value with all of its digits, except the noise of floating-point rounding. */
export function formatExact(value: number): string {
  const [text, short] = [plain.format(value || 0), scientific.format(value || 0)];
  return text.length > MAX_LABEL_CHARS && short.length < text.length ? short : text;
}

/** Round values that span the given ones, however close together those lie. */
export function valueTicks(values: readonly number[], fromZero = false): number[] {
  const spanned = values.length === 0 || fromZero ? [0, ...values] : values;
  const [least, most] = [Math.min(...spanned), Math.max(...spanned)];
  // If the values differ only by rounding noise, widen the range, or all ticks would read the same.
  const room = most - least <= Math.abs(most) * 1e-12 ? Math.abs(most) / 1000 : 0;
  return getNiceTickValues([least - room, most + room || Number(least === 0)], COUNT);
}
