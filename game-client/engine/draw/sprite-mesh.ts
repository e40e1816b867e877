import {
  BufferGeometry,
  DynamicDrawUsage,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  ShaderMaterial,
  type Texture,
} from "three";

/** A vertex, in floats. `shape` is half width (negative for a glyph), half height, corner radius and blur. */
const LAYOUT = { position: 2, local: 2, shape: 4, stroke: 1, tint: 4 };
export const VERTEX_FLOATS = Object.values(LAYOUT).reduce((sum, floats) => sum + floats);

const vertexShader = /* glsl */ `
  attribute vec2 local; attribute vec4 shape; attribute float stroke; attribute vec4 tint;
  varying vec2 vLocal; varying vec4 vShape; varying float vStroke; varying vec4 vTint;
  void main() {
    vLocal = local; vShape = shape; vStroke = stroke; vTint = tint;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position.xy, 0.0, 1.0);
  }`;

// Every shape is the distance to a rounded box, so its edge is smooth at any size without multisampling.
const fragmentShader = /* glsl */ `
  uniform sampler2D glyphs;
  varying vec2 vLocal; varying vec4 vShape; varying float vStroke; varying vec4 vTint;
  void main() {
    float cover;
    if (vShape.x < 0.0) {
      cover = texture2D(glyphs, vLocal, -0.5).a;
    } else {
      vec2 beyond = abs(vLocal) - vShape.xy + vShape.z;
      float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - vShape.z;
      if (vStroke > 0.0) outside = abs(outside + vStroke * 0.5) - vStroke * 0.5;
      float edge = max(vShape.w, length(dFdx(vLocal)) * 0.75);
      cover = 1.0 - smoothstep(-edge, edge, outside);
    }
    gl_FragColor = vTint * cover;
  }`;

/** One mesh of `maxQuads` quads, whose vertices are rewritten each frame. */
export function createSpriteMesh(maxQuads: number, glyphs: Texture): { mesh: Mesh; vertices: InterleavedBuffer } {
  const vertices = new InterleavedBuffer(new Float32Array(maxQuads * 4 * VERTEX_FLOATS), VERTEX_FLOATS);
  vertices.setUsage(DynamicDrawUsage);
  const geometry = new BufferGeometry();
  let offset = 0;
  for (const [name, floats] of Object.entries(LAYOUT)) {
    geometry.setAttribute(name, new InterleavedBufferAttribute(vertices, floats, offset));
    offset += floats;
  }
  geometry.setIndex(Array.from({ length: maxQuads }, (_, quad) => [0, 1, 2, 2, 1, 3].map((i) => quad * 4 + i)).flat());
  const material = new ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms: { glyphs: { value: glyphs } },
    transparent: true,
    premultipliedAlpha: true,
    depthTest: false,
  });
  const mesh = new Mesh(geometry, material);
  mesh.frustumCulled = false;
  return { mesh, vertices };
}
