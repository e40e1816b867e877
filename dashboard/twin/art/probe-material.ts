import { ShaderMaterial, Vector3 } from "three";

// The SDK's shader-probes.ts says how the six pictures of a probe lie in their strip.

const vertexShader = /* glsl */ `
  #include <common>
  #include <morphtarget_pars_vertex>
  #include <skinning_pars_vertex>
  uniform bool isSky;
  uniform vec3 least;
  uniform vec3 size;
  varying vec3 place;
  void main() {
    #include <skinbase_vertex>
    #include <begin_vertex>
    #include <morphtarget_vertex>
    #include <skinning_vertex>
    #include <project_vertex>
    place = isSky ? transpose(mat3(viewMatrix)) * mvPosition.xyz : (transformed - least) / size * 2.0 - 1.0;
    // Keep a sky in front of the far plane, as its own shader usually does.
    if (isSky) gl_Position.z = min(gl_Position.z, gl_Position.w * 0.999999);
  }`;

const fragmentShader = /* glsl */ `
  uniform sampler2D strip;
  uniform bool isSky;
  uniform bool isOpaque;
  uniform vec3 size;
  varying vec3 place;
  void main() {
    vec3 way = isSky ? place : cross(dFdx(place * size), dFdy(place * size));
    vec3 reach = abs(way);
    int axis = reach.x > reach.y && reach.x > reach.z ? 0 : reach.y > reach.z ? 1 : 2;
    float side = way[axis] < 0.0 ? -1.0 : 1.0;
    vec2 at = vec2(place[(axis + 1) % 3] * side, place[(axis + 2) % 3]);
    if (isSky) at *= vec2(-1.0, 1.0) / reach[axis];
    float edge = 0.5 / float(textureSize(strip, 0).y);
    at = clamp(at * 0.5 + 0.5, edge, 1.0 - edge);
    gl_FragColor = textureLod(strip, vec2((float(axis * 2) + (side < 0.0 ? 1.0 : 0.0) + at.x) / 6.0, at.y), 0.0);
    if (isOpaque && gl_FragColor.a < 0.25) discard;
    if (isOpaque) gl_FragColor /= gl_FragColor.a;
  }`;

/** Shows the pictures that a device took of a mesh with a custom shader. They are already blended and encoded. */
export class ProbeMaterial extends ShaderMaterial {
  constructor() {
    const [least, size] = [new Vector3(), new Vector3()];
    const uniforms = { strip: null, isSky: false, isOpaque: true, least, size };
    super({
      vertexShader,
      fragmentShader,
      uniforms: Object.fromEntries(Object.entries(uniforms).map(([name, value]) => [name, { value }])),
    });
  }

  show(strip: unknown, isSky: boolean, bounds: readonly number[]): void {
    const least = new Vector3().fromArray(bounds);
    const size = new Vector3()
      .fromArray(bounds, 3)
      .sub(least)
      .max(new Vector3(1e-6, 1e-6, 1e-6));
    const values = { strip, isSky, isOpaque: !this.transparent, least, size };
    for (const [name, value] of Object.entries(values)) Object.assign(this.uniforms[name] ?? {}, { value });
    this.premultipliedAlpha = true;
  }
}
