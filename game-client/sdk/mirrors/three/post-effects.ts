import type { Material, Mesh, Object3D, ShaderMaterial } from "three";
import { has, isSrgb, type Renderer } from "./context.ts";

/** What a frame's post-processing does to its light, as far as the twin can do the same. */
export interface PostEffects {
  /** One of the effects drew on the screen. */
  reachesScreen: boolean;
  /** One of the effects converted linear light to sRGB. */
  encodes: boolean;
  toneMapping?: number;
  /** Strength, radius and threshold, as `UnrealBloomPass` has them. */
  bloom?: [number, number, number];
}

// biome-ignore format: a table
const TONE_MAPPINGS: [RegExp, number][] = [
  [/linear_?tone/i, 1], [/reinhard_?tone/i, 2], [/cineon_?tone/i, 3], [/aces_?filmic_?tone/i, 4], [/agx_?tone/i, 6], [/neutral_?tone/i, 7],
];

interface Shader {
  version: number;
  encodes: boolean;
  /** Whether the shader leaves sRGB encoding, or tone mapping, to the renderer when it draws on the screen. */
  followsOutput: boolean;
  followsToneMapping: boolean;
  toneMapping?: number;
  /** Older blooms multiply by their strength twice. */
  squaresBloom: boolean;
}

const shaders = new WeakMap<Material, Shader>();

/** Searches a shader's source for the names of Three.js's own steps. The source never leaves the device. */
function shaderOf(material: Material): Shader {
  const known = shaders.get(material);
  if (known?.version === material.version) return known;
  const { fragmentShader: source = "", defines } = material as ShaderMaterial;
  const defined = JSON.stringify(defines ?? {});
  const shader = {
    version: material.version,
    encodes: /SRGB_TRANSFER/.test(source)
      ? /SRGB_TRANSFER/.test(defined)
      : /gl_FragColor *= *(LinearTosRGB|sRGBTransferOETF)/.test(source),
    followsOutput: !source || /colorspace_fragment|encodings_fragment|linearToOutputTexel/.test(source),
    followsToneMapping: !source || /include <tonemapping_fragment/.test(source),
    toneMapping: TONE_MAPPINGS.find(([name]) => name.test(defined))?.[1],
    squaresBloom: !/bloomAlpha/.test(source),
  };
  shaders.set(material, shader);
  return shader;
}

/** The material of a render that is one quad or triangle. */
export function quadMaterialOf(drawn: Object3D): Material | undefined {
  const mesh = (drawn.children?.length === 1 ? drawn.children[0] : drawn) as Mesh;
  const isQuad = mesh.isMesh && (mesh.geometry.attributes.position?.count ?? 0) <= 6 && !Array.isArray(mesh.material);
  return isQuad ? (mesh.material as Material) : undefined;
}

export function noteEffect(effects: PostEffects, material: Material, renderer: Renderer): void {
  const { uniforms, map } = material as Material & { uniforms?: ShaderMaterial["uniforms"]; map?: unknown };
  const inputs = [map, ...Object.values(uniforms ?? {}).map((uniform) => uniform?.value)];
  if (!inputs.some((input) => has(input, "isRenderTargetTexture"))) return;
  const shader = shaderOf(material);
  const toScreen = renderer.getRenderTarget() === null;
  effects.reachesScreen ||= toScreen;
  effects.encodes ||= shader.encodes || (toScreen && shader.followsOutput && isSrgb(renderer, "outputColorSpace"));
  if (toScreen && shader.followsToneMapping && material.toneMapped && renderer.toneMapping)
    effects.toneMapping ??= renderer.toneMapping;
  effects.toneMapping ??= shader.toneMapping;
  if (uniforms?.luminosityThreshold) effects.bloom = [0, 0, Number(uniforms.luminosityThreshold.value)];
  if (uniforms?.bloomStrength && effects.bloom) {
    effects.bloom[0] = Number(uniforms.bloomStrength.value) ** (shader.squaresBloom ? 2 : 1);
    effects.bloom[1] = Number(uniforms.bloomRadius?.value ?? 0);
  }
}
