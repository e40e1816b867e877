import { Color } from "three";

const MAX_REMEMBERED = 4096;
const FALLBACK = "#8a93a6";
const parsed = new Map<string, Color>();

/** A colour from the wire or the theme. One that CSS does not know is grey. Do not change the result. */
export function cssColor(style: string): Color {
  let color = parsed.get(style);
  if (!color) {
    if (parsed.size >= MAX_REMEMBERED) parsed.clear();
    // Unity writes #RRGGBBAA, which Three.js does not read. An unknown style leaves the colour as it was.
    color = new Color(FALLBACK).setStyle(style.replace(/^(#\w{6})\w\w$/, "$1"));
    parsed.set(style, color);
  }
  return color;
}
