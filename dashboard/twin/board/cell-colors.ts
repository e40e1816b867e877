import type { Cell } from "../../../shared/kinds/board.ts";
import { nameColor } from "../name-color.ts";

const DARK = "#161a26";
const LIGHT = "#ffffff";

/** A fill and a text colour for each doubling of a cell's number. */
const RAMP = [
  ["#d3d9ee", DARK],
  ["#b2bef2", DARK],
  ["#8a9df5", DARK],
  ["#5568e2", LIGHT],
  ["#7452db", LIGHT],
  ["#a043c9", LIGHT],
  ["#cf3d93", LIGHT],
  ["#e04a5c", LIGHT],
  ["#f5853f", DARK],
  ["#f5bb36", DARK],
  ["#2cc5a5", DARK],
  ["#12808c", LIGHT],
] as const;

/** A number's colour follows its size, and a string's follows its text. */
export function cellColors(cell: Cell): { fill: string; ink: string } {
  if (typeof cell !== "number" || cell < 0) return { fill: nameColor(String(cell)), ink: DARK };
  const [fill, ink] = RAMP[Math.max(0, Math.ceil(Math.log2(cell)) - 1) % RAMP.length] ?? RAMP[0];
  return { fill, ink };
}
