const COUNT = 4;
const ROUND_STEPS = [10, 15, 20, 25, 30, 40, 50, 60, 80];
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

/** Ticks of so many times a power of ten, from the last that is not above `least`. Read from decimals, they are exact. */
function ticksFrom(least: number, step: number, power: number): number[] {
  const tick = (index: number): number => Number(`${index * step}e${power}`);
  const nearest = Math.round(least / tick(1));
  const first = tick(nearest) > least ? nearest - 1 : nearest;
  return Array.from({ length: COUNT }, (_, i) => tick(first + i));
}

function roundTicks(least: number, most: number): number[] {
  const lowest = Math.floor(Math.log10(most / COUNT - least / COUNT)) - 1;
  for (const power of [lowest, lowest + 1]) {
    // Counts have no halves.
    for (const step of ROUND_STEPS.filter((one) => power !== -1 || one % 10 === 0)) {
      const ticks = ticksFrom(least, step, power);
      if (ticks.every(Number.isFinite) && Math.max(...ticks) >= most) return ticks;
    }
  }
  // At the ends of a float's range.
  return [least, most];
}

/** Round values that span the given ones, however close together those lie. */
export function valueTicks(values: readonly number[], fromZero = false): number[] {
  const spanned = values.length === 0 || fromZero ? [0, ...values] : values;
  const [least, most] = [Math.min(...spanned), Math.max(...spanned)];
  // If the values differ only by rounding noise, widen the range, or all ticks would read the same.
  const room = most - least <= Math.abs(most) * 1e-12 ? Math.abs(most) / 1000 : 0;
  return roundTicks(
    Math.max(least - room, -Number.MAX_VALUE),
    Math.min(most + room, Number.MAX_VALUE) || Number(least === 0),
  );
}
