import {
  AddEquation,
  CustomBlending,
  DoubleSide,
  DstColorFactor,
  GLSL3,
  MaxEquation,
  MinEquation,
  OneFactor,
  OneMinusSrcAlphaFactor,
  OneMinusSrcColorFactor,
  RawShaderMaterial,
  type Texture,
  ZeroFactor,
} from "three";
import { Blend, MaskMode, TintMode } from "../../../shared/world/paint.ts";
import { Lamps, lampShader } from "./lamps.ts";

/** WebGL 2 has at least 16 textures for a draw. */
export const IMAGES_PER_DRAW = 8;
export const MASKS_PER_DRAW = 3;
/** A corner's `style` is the index of its image, plus its `TintMode` times `tintMode`, plus `adds` if it adds light. */
export const Style = { noImage: 15, tintMode: 16, adds: 128 } as const;

const each = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

const vertexShader = `
in vec2 position; in vec2 uv; in float style; in vec4 color;
out vec2 vUv; out vec2 vClip; out vec4 vColor; flat out int vStyle;
void main() {
  vUv = uv; vClip = position; vColor = color.bgra; vStyle = int(style);
  gl_Position = vec4(position, 0.0, 1.0);
}`;

// Colours stay sRGB numbers and are premultiplied, as in every 2D engine.
const fragmentShader = `
precision highp float;
uniform sampler2D images[${IMAGES_PER_DRAW}];
uniform sampler2D masks[${MASKS_PER_DRAW}];
uniform vec3 maskSigns;
uniform vec4 frame;
uniform int drawsMask;
uniform vec2 blur;
uniform bool recolors;
uniform vec4 weights[5];
in vec2 vUv; in vec2 vClip; in vec4 vColor; flat in int vStyle;
out vec4 result;
${lampShader}

vec4 texelOf(sampler2D image) {
  if (frame.x == frame.z) return texture(image, vUv);
  vec2 margin = 0.5 / vec2(textureSize(image, 0));
  return textureLod(image, clamp(mix(frame.xy, frame.zw, fract(vUv)), frame.xy + margin, frame.zw - margin), 0.0);
}
vec3 overlay(vec3 a, vec3 b) { return mix(2.0 * a * b, 1.0 - 2.0 * (1.0 - a) * (1.0 - b), step(0.5, a)); }
float share(sampler2D mask, float sign) {
  float covered = texelFetch(mask, ivec2(gl_FragCoord.xy), 0).a;
  return sign > 0.0 ? covered : 1.0 - covered;
}
void main() {
  int image = vStyle & ${Style.noImage}, mode = (vStyle / ${Style.tintMode}) & 7;
  vec4 texel = vec4(1.0);
  ${each(IMAGES_PER_DRAW, (i) => `${i ? "else " : ""}if (image == ${i}) texel = texelOf(images[${i}]);`)}
  if (blur != vec2(0.0)) {
    texel = vec4(0.0);
    for (float at = -2.4; at < 2.5; at += 0.4) texel += textureLod(images[0], vUv + blur * at, 0.0) * exp(-0.5 * at * at);
    texel /= 6.213;
  }
  vec3 own = texel.rgb / max(texel.a, 1e-5), tint = vColor.rgb;
  if (mode == ${TintMode.multiply}) texel.rgb *= tint;
  else texel.rgb = texel.a * (mode == ${TintMode.fill} ? tint : mode == ${TintMode.add} ? min(own + tint, 1.0)
    : mode == ${TintMode.screen} ? own + tint - own * tint : mode == ${TintMode.overlay} ? overlay(own, tint) : overlay(tint, own));
  result = texel * vColor.a;
  if (recolors && result.a > 0.0) {
    result = mat4(weights[0], weights[1], weights[2], weights[3]) * vec4(result.rgb / result.a, result.a) + weights[4];
    result = clamp(vec4(result.rgb * result.a, result.a), 0.0, 1.0);
  }
  if (ambient.a > 0.0) result.rgb *= lightAt(vClip);
  ${each(MASKS_PER_DRAW, (i) => `if (maskSigns[${i}] != 0.0) result *= share(masks[${i}], maskSigns[${i}]);`)}
  if (drawsMask >= 0) result = vec4(drawsMask == ${MaskMode.shape} ? 1.0 : drawsMask == ${MaskMode.red} ? result.r : result.a);
  else if (vStyle >= ${Style.adds}) result.a = 0.0;
}`;

type Factors = Pick<
  RawShaderMaterial,
  "blendSrc" | "blendDst" | "blendEquation" | "blendEquationAlpha" | "blendSrcAlpha" | "blendDstAlpha"
>;

const KEEPING_ALPHA = { blendEquationAlpha: AddEquation, blendSrcAlpha: ZeroFactor, blendDstAlpha: OneFactor };

const over: Factors = {
  blendEquationAlpha: null,
  blendEquation: AddEquation,
  blendSrc: OneFactor,
  blendDst: OneMinusSrcAlphaFactor,
  blendSrcAlpha: OneFactor,
  blendDstAlpha: OneMinusSrcAlphaFactor,
};

/** Additive blending is not listed: it is drawn as colour with an alpha of 0, so it needs no draw call of its own. */
const BLENDS = new Map<number, Partial<Factors>>([
  [Blend.multiply, { blendSrc: DstColorFactor }],
  [Blend.screen, { blendDst: OneMinusSrcColorFactor }],
  [Blend.erase, { blendSrc: ZeroFactor, blendSrcAlpha: ZeroFactor }],
  [Blend.copy, { blendDst: ZeroFactor, blendDstAlpha: ZeroFactor }],
  [Blend.min, { blendEquation: MinEquation }],
  [Blend.max, { blendEquation: MaxEquation }],
]);

/** Draws every flat look. */
export class FlatMaterial extends RawShaderMaterial {
  readonly images: (Texture | null)[] = Array(IMAGES_PER_DRAW).fill(null);
  readonly masks: (Texture | null)[] = Array(MASKS_PER_DRAW).fill(null);
  /** For each mask: 1, or -1 if it is inverse, or 0 if there is none. */
  readonly maskSigns = [0, 0, 0];
  /** The part of the image that repeats, or zeros. */
  readonly frame = [0, 0, 0, 0];
  /** While the first image is blurred: the standard deviation along one axis, in shares of the image. */
  readonly blur = [0, 0];
  /** The `MaskMode` while a mask is drawn, and otherwise -1. */
  readonly drawsMask = { value: -1 };
  /** True if the game's canvas has no alpha. What is erased there becomes black. */
  isOnOpaque = false;
  readonly lamps = new Lamps();

  constructor() {
    const state = { blending: CustomBlending, side: DoubleSide, depthTest: false, depthWrite: false };
    super({ glslVersion: GLSL3, vertexShader, fragmentShader, ...state });
    const { images, masks, maskSigns, frame, blur, drawsMask } = this;
    this.recolorBy(undefined);
    for (const [name, value] of Object.entries({ images, masks, maskSigns, frame, blur }))
      this.uniforms[name] = { value };
    Object.assign(this.uniforms, { drawsMask }, this.lamps.uniforms);
  }

  /** The matrix has a row for each channel. */
  recolorBy(matrix: number[] | undefined): void {
    this.uniforms.recolors = { value: matrix !== undefined };
    this.uniforms.weights = { value: Array.from({ length: 20 }, (_, i) => matrix?.[(i % 4) * 5 + (i >> 2)] ?? 0) };
  }

  blendBy(blend: number): void {
    const own = BLENDS.get(blend);
    Object.assign(this, over, own, own && this.isOnOpaque && KEEPING_ALPHA);
  }
}
