import { Color } from "three";

const MAX_REMEMBERED = 4096;
const FALLBACK = "#8a93a6";
const parsed = new Map<string, Color>();

/** Parses a colour from a device or the theme. An unknown one is grey. The result is shared, so do not change it. */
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
