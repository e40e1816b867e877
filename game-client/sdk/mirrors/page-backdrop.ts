import type { LookValues } from "../../../shared/world/looks.ts";

const MAX_STOPS = 8;
/** A colour as the browser reports it, with its place in a gradient if it has one. */
const STOP = /rgb\((\d+), (\d+), (\d+)\)(?: ([\d.]+)%)?/g;
const SIDES: Record<string, number> = { top: 0, right: 90, bottom: 180, left: 270 };

/** Degrees as CSS counts them, or -1 for a gradient from the middle outwards. */
function angleOf(style: string): number {
  const [, degrees, side] = /gradient\((?:(-?[\d.]+)deg|to (\w+))/.exec(style) ?? [];
  return style.includes("radial") ? -1 : degrees ? (Number(degrees) + 360) % 360 : (SIDES[side ?? "bottom"] ?? 180);
}

/** The nearest CSS colour or gradient behind a transparent canvas. Each stop is red, green, blue and a per cent. */
export function backdropOf(canvas: HTMLCanvasElement): LookValues {
  for (let element: Element | null = canvas.isConnected ? canvas : null; element; element = element.parentElement) {
    const { backgroundImage, backgroundColor } = getComputedStyle(element);
    for (const style of [backgroundImage, backgroundColor]) {
      const stops = [...style.matchAll(STOP)].slice(0, MAX_STOPS);
      const page = stops.flatMap(([, r, g, b, place], i) =>
        [r, g, b, place ?? (100 * i) / Math.max(1, stops.length - 1)].map(Number),
      );
      if (stops.length > 0) return { page, pageAngle: angleOf(style) };
    }
  }
  return { page: [255, 255, 255, 0] };
}
