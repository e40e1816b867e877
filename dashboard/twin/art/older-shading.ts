import { type Material, ShaderChunk } from "three";

// A game may use an older Three.js, which shades differently. These patches to the shaders restore the older results.

const whereDefined = (name: string, older: string, newer = ""): string =>
  `\n#ifdef ${name}\n${older}\n#else\n${newer}\n#endif\n`;

/** `$&` is the text that was found. */
export const shadingChanges: [chunk: keyof typeof ShaderChunk, found: RegExp, replacement: string][] = [
  // Before r155 a light by default faded linearly over its distance. Here a negative decay selects that.
  [
    "lights_pars_begin",
    /float getDistanceAttenuation\([^)]*\) *\{/,
    "$& if (decayExponent < 0.0) return cutoffDistance > 0.0 ? pow(saturate(1.0 - lightDistance / cutoffDistance), -decayExponent) : 1.0;",
  ],
  // Before r188, surfaces had no specular reflection of ambient and hemisphere lights.
  [
    "lights_pars_begin",
    /vec3 getIndirectLightRadiance\([^)]*\) *\{/,
    `$&${whereDefined("BEFORE_R188", "return vec3(0.0);")}`,
  ],
  // Before r186, the light that a surface reflected specularly was not subtracted from its diffuse light.
  ["lights_physical_pars_fragment", /(?<=diffuseBRDF) \* \( 1\.0 - F \)/, whereDefined("BEFORE_R186", "", "$&")],
  [
    "lights_physical_pars_fragment",
    /(?<=BRDF_Lambert\( material\.diffuseContribution \)) \* \( 1\.0 - singleScattering - multiScattering \)/,
    whereDefined("BEFORE_R186", "", "$&"),
  ],
];

for (const [chunk, found, replacement] of shadingChanges)
  ShaderChunk[chunk] = ShaderChunk[chunk].replace(found, replacement);

/** Makes a material shade as it does in the given release of Three.js. */
export function shadeAsIn(material: Material, revision: number): void {
  for (const later of [186, 188])
    if (revision < later) material.defines = { ...material.defines, [`BEFORE_R${later}`]: "" };
}

/** Clones a material together with its shader settings, which `clone` alone loses. */
export const copyOf = (material: Material): Material => Object.assign(material.clone(), { defines: material.defines });
