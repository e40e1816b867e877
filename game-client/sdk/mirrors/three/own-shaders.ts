import type { Color, Mesh, ShaderMaterial, Texture } from "three";
import { materialFields, Probe } from "../../../../shared/world/look-fields.ts";
import type { LookValues } from "../../../../shared/world/looks.ts";
import type { LiveLook, LookSource } from "../live-looks.ts";
import { has, type MirrorContext } from "./context.ts";
import { boundsOf } from "./geometries.ts";
import type { ProbeRequest } from "./shader-probes.ts";
import { isVideo, textureLook } from "./textures.ts";
import { numbersOf, valuesOf } from "./values.ts";

const PROBE_PERIOD_MS = 3000;
const BOUNDS_SAMPLES = 4096;
const BACK_SIDE = 1;
/** The fields for blending, culling and depth, which apply to any shader. */
const STATE_FIELDS = Object.fromEntries(
  Object.entries(materialFields).filter(([name]) =>
    /^(transparent|visible|side|blend|premult|depth|colorWrite|polygon|wire)/.test(name),
  ),
);

const uniformsOf = ({ uniforms }: ShaderMaterial): [string, unknown][] =>
  Object.entries(uniforms ?? {}).map(([name, uniform]) => [name, uniform?.value]);

/** Changes with any number, vector or colour among the uniforms. */
function uniformsStamp(material: ShaderMaterial): number {
  let stamp = 0;
  for (const [, value] of uniformsOf(material)) {
    const { x = 0, y = 0, z = 0, r = 0, g = 0, b = 0, version = 0 } = Object(value);
    stamp = stamp * 1.01 + ((typeof value === "number" ? value : x + 2 * y + 3 * z + r + 2 * g + 3 * b + version) || 0);
  }
  return stamp;
}

function modeOf({ camera }: MirrorContext, { mesh, material, bounds }: ProbeRequest): ProbeRequest["mode"] {
  if (has(mesh.geometry, "isInstancedBufferGeometry")) return Probe.box;
  const eye = camera?.position
    .clone()
    .setFromMatrixPosition(camera.matrixWorld)
    .applyMatrix4(mesh.matrixWorld.clone().invert());
  const isInside = eye
    ?.toArray()
    .every((value, axis) => value >= (bounds[axis] as number) && value <= (bounds[axis + 3] as number));
  return isInside && (material.side as number) >= BACK_SIDE ? Probe.sky : Probe.sides;
}

/** The renderer must have drawn the material, which its program shows, or the mesh's buffers are not on the GPU. */
const canProbe = ({ renderer, art }: MirrorContext, mesh: Mesh, material: ShaderMaterial): boolean =>
  Boolean(
    art && mesh.isMesh && renderer?.capabilities?.isWebGL2 && Object(renderer.properties?.get(material)).currentProgram,
  ) &&
  !mesh.geometry.attributes.instanceStart &&
  !has(mesh, "isInstancedMesh") &&
  !uniformsOf(material).some(([, value]) => has(value, "isTexture") && isVideo(value as Texture));

function probeLook(context: MirrorContext, request: ProbeRequest, key: string): LiveLook {
  const what = `The shader of "${request.mesh.name || request.mesh.id}"`;
  const source = { what, periodMs: PROBE_PERIOD_MS, copy: () => context.probes.probe(request) };
  return context.looks.of(key, () => ({
    kind: "Probe",
    describe() {
      const version = request.bounds.reduce(
        (sum, bound) => sum * 1.01 + bound,
        uniformsStamp(request.material as ShaderMaterial) + request.mode,
      );
      const [file] = context.art?.of(request, version, key, source).files ?? [];
      const values: LookValues = { flipY: false, generateMipmaps: false, minFilter: 1006 };
      if (file?.peak) values.peaks = [file.peak];
      return { type: "texture", assets: file && [file.name], values };
    },
  }));
}

/** Guesses a look from the uniforms, where a probe cannot work: for points, lines, instances, and without WebGL 2. */
function guessed(
  context: MirrorContext,
  mesh: Mesh,
  material: ShaderMaterial,
  use: (look: LiveLook) => string,
): ReturnType<LookSource["describe"]> {
  const values = valuesOf(material, STATE_FIELDS);
  const uniforms = uniformsOf(material);
  const color = [Object(material).color, ...uniforms.map(([, value]) => value)].find((value) => has(value, "isColor"));
  const isPicture = (name: string): boolean =>
    /map$|texture|diffuse/i.test(name) && !/normal|env|alpha|noise/i.test(name);
  const [, map] = uniforms.find(([name, value]) => has(value, "isTexture") && isPicture(name)) ?? [];
  if (color) values.color = numbersOf(color as Color);
  if (material.vertexColors) values.vertexColors = true;
  const isLine = has(mesh, "isLine") || mesh.geometry.attributes.instanceStart;
  // Only its shader knows where its instances are.
  if (!isLine && has(mesh.geometry, "isInstancedBufferGeometry")) values.visible = false;
  const isPoints = has(mesh, "isPoints");
  return {
    type: "material",
    model: isPoints ? "points" : isLine ? "line" : "basic",
    values: isPoints ? { ...values, size: 3, sizeAttenuation: false } : values,
    maps: map ? { map: use(textureLook(context, map as Texture)) } : undefined,
    approximates: "It has a shader of the game's own, so the twin shows its first colour and texture.",
  };
}

/** The look that replaces a material with the game's own shader. Each geometry has its own, as it has its own probe. */
export function ownShaderLook(context: MirrorContext, mesh: Mesh, material: ShaderMaterial): LiveLook {
  const { geometry } = mesh;
  const key = `${material.uuid} ${geometry.uuid}`;
  return context.looks.of(key, () => {
    const request: ProbeRequest = { mesh, material, mode: Probe.sides, bounds: [] };
    return {
      kind: material.name || "ShaderMaterial",
      describe(use) {
        const isMeasured = request.bounds.length > 0 && !geometry.boundingBox;
        const bounds =
          canProbe(context, mesh, material) && (isMeasured ? request.bounds : boundsOf(geometry, BOUNDS_SAMPLES));
        if (!bounds) return guessed(context, mesh, material, use);
        request.bounds = bounds;
        request.mode = modeOf(context, request);
        return {
          type: "material",
          model: "basic",
          values: { ...valuesOf(material, STATE_FIELDS), probe: request.mode, bounds },
          maps: { probe: use(probeLook(context, request, `${key} probe`)) },
          approximates: "It has a shader of the game's own, so the twin shows small pictures of what that draws.",
        };
      },
    };
  });
}
