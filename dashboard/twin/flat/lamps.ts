import { Matrix3, Vector4 } from "three";
import { type Affine, type Bounds, inverse } from "./affine.ts";
import type { Item } from "./layout.ts";

/** The most lamps in one camera's picture. Those nearest to its centre are used. */
const MAX_LAMPS = 16;

// A lamp hangs above the plane. Its light falls on it at a slant, and fades to nothing at its radius.
export const lampShader = `
uniform vec4 ambient, lampPlaces[${MAX_LAMPS}];
uniform vec3 lampColors[${MAX_LAMPS}];
uniform int lampCount;
uniform mat3 fromClip;
vec3 lightAt(vec2 clip) {
  vec3 at = vec3((fromClip * vec3(clip, 1.0)).xy, 0.0), light = ambient.rgb;
  for (int i = 0; i < lampCount; i++) {
    float gap = max(distance(lampPlaces[i].xyz, at), 1e-3), share = gap / lampPlaces[i].w;
    light += lampColors[i] * max(0.0, 1.0 - share * share) * lampPlaces[i].z / gap;
  }
  return light;
}`;

const channelsOf = (color: number, gain: number): [number, number, number] =>
  [16, 8, 0].map((shift) => (((color >> shift) & 255) / 255) * gain) as [number, number, number];

/** The values of `lampShader`. */
export class Lamps {
  readonly uniforms = {
    ambient: { value: new Vector4() },
    lampPlaces: { value: new Float32Array(MAX_LAMPS * 4) },
    lampColors: { value: new Float32Array(MAX_LAMPS * 3) },
    lampCount: { value: 0 },
    fromClip: { value: new Matrix3() },
  };

  setAmbient(argb: number): void {
    this.uniforms.ambient.value.set(...channelsOf(argb, 1), argb >>> 24);
  }

  /** Takes the lamps of one camera. */
  aim(lamps: Item[], [left, top, right, bottom]: Bounds, toClip: Affine): void {
    const { lampPlaces, lampColors, lampCount, fromClip } = this.uniforms;
    const gapOf = ({ toScreen }: Item): number =>
      Math.hypot(toScreen[4] - (left + right) / 2, toScreen[5] - (top + bottom) / 2);
    const nearest = lamps.toSorted((a, b) => gapOf(a) - gapOf(b)).slice(0, MAX_LAMPS);
    for (const [i, { toScreen, paint, tint }] of nearest.entries()) {
      const zoom = Math.hypot(toScreen[0], toScreen[1]);
      lampPlaces.value.set([toScreen[4], toScreen[5], (paint.shiftY ?? 0) * zoom, (paint.shiftX ?? 1) * zoom], i * 4);
      lampColors.value.set(channelsOf(tint, paint.alpha ?? 1), i * 3);
    }
    lampCount.value = nearest.length;
    const [a, b, c, d, x, y] = inverse(toClip);
    fromClip.value.set(a, c, x, b, d, y, 0, 0, 1);
  }
}
