import { type Color, DoubleSide, Mesh, ShaderMaterial } from "three";
import type { LabelAtlas } from "./label-atlas.ts";
import { Vertices } from "./vertices.ts";

/** A rounded rectangle in the XY plane, with Y down. A circle and a line are such rectangles too. */
export interface Quad {
  x: number;
  y: number;
  z: number;
  halfWidth: number;
  halfHeight: number;
  angle: number;
  radius: number;
  color: Color;
  alpha: number;
  /** The atlas's slot, or -1. */
  label: number;
}

const vertexShader = `
  attribute vec2 local;
  attribute vec4 shape;
  attribute vec4 fill;
  varying vec2 vLocal;
  flat varying vec4 vShape;
  flat varying vec4 vFill;
  void main() {
    vLocal = local;
    vShape = shape;
    vFill = vec4(sRGBTransferOETF(fill).rgb * fill.a, fill.a);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const fragmentShader = `
  uniform sampler2D atlas;
  uniform float side;
  varying vec2 vLocal;
  flat varying vec4 vShape;
  flat varying vec4 vFill;
  void main() {
    vec2 past = abs(vLocal) - vShape.xy + vShape.z;
    float outside = length(max(past, 0.0)) + min(max(past.x, past.y), 0.0) - vShape.z;
    vec4 color = vFill;
    if (vShape.w >= 0.0) {
      vec2 slot = vec2(mod(vShape.w + 0.5, side) - 0.5, floor((vShape.w + 0.5) / side));
      vec4 ink = texture2D(atlas, (slot + 0.5 + 0.5 * vLocal / vShape.xy) / side, -0.5);
      color = ink + color * (1.0 - ink.a);
    }
    gl_FragColor = color * clamp(0.5 - outside / length(dFdx(vLocal)), 0.0, 1.0);
  }`;

/** Two triangles. */
const CORNERS_X = [-1, 1, 1, -1, 1, -1];
const CORNERS_Y = [-1, -1, 1, -1, 1, 1];

/** Any number of quads as one geometry, and so one draw call. */
export class Quads {
  readonly mesh: Mesh;
  readonly #vertices = new Vertices({ position: 3, local: 2, shape: 4, fill: 4 });
  readonly #atlas: LabelAtlas;

  constructor(atlas: LabelAtlas) {
    this.#atlas = atlas;
    const material = new ShaderMaterial({
      vertexShader: `#include <colorspace_pars_fragment>\n${vertexShader}`,
      fragmentShader,
      uniforms: { atlas: { value: atlas.texture }, side: { value: atlas.side } },
      transparent: true,
      premultipliedAlpha: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
    });
    this.mesh = Object.assign(new Mesh(this.#vertices.geometry, material), { frustumCulled: false });
  }

  clear(): void {
    this.#vertices.clear();
  }

  add({ x, y, z, halfWidth, halfHeight, angle, radius, color, alpha, label }: Quad): void {
    let at = this.#vertices.add(6);
    const { data } = this.#vertices;
    const cos = Math.cos(angle);
    const sin = Math.sin(angle);
    for (let corner = 0; corner < 6; corner++) {
      const localX = (CORNERS_X[corner] as number) * halfWidth;
      const localY = (CORNERS_Y[corner] as number) * halfHeight;
      data[at++] = x + localX * cos - localY * sin;
      data[at++] = y + localX * sin + localY * cos;
      data[at++] = z;
      data[at++] = localX;
      data[at++] = localY;
      data[at++] = halfWidth;
      data[at++] = halfHeight;
      data[at++] = radius;
      data[at++] = label;
      data[at++] = color.r;
      data[at++] = color.g;
      data[at++] = color.b;
      data[at++] = alpha;
    }
  }

  commit(): void {
    this.#vertices.commit();
  }

  dispose(): void {
    this.#vertices.geometry.dispose();
    this.#atlas.texture.dispose();
  }
}
