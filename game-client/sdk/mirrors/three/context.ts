import type { Camera, Scene, WebGLRenderer } from "three";
import type { ArtQueue } from "../art/art-queue.ts";
import type { LiveLooks } from "../live-looks.ts";
import type { WorldWriter } from "../world-writer.ts";
import type { ShaderProbes } from "./shader-probes.ts";

// Only types come from Three.js here. The SDK works on the game's own objects, of whichever release.

/** Either kind of renderer. A `WebGPURenderer` has a `backend`, and lacks the parts that only WebGL has. */
export type Renderer = Omit<WebGLRenderer, "properties"> &
  Partial<Pick<WebGLRenderer, "properties">> & {
    backend?: { gl?: WebGL2RenderingContext; get(texture: object): { textureGPU?: WebGLTexture } };
  };

/** What the parts of one scene's mirror share. */
export interface MirrorContext {
  scene: Scene;
  writer: WorldWriter;
  looks: LiveLooks;
  /** Absent if the game wants no art sent. */
  art?: ArtQueue;
  probes: ShaderProbes;
  /** Absent for a game that only simulates. */
  renderer?: Renderer;
  camera?: Camera;
  problem(message: string): void;
}

/** The game's release of Three.js, which that library puts in a global. Infinity if it is unknown. */
export const revision = (): number =>
  Number.parseInt((globalThis as { __THREE__?: string }).__THREE__ ?? "", 10) || Infinity;

/** Three.js marks each class with a flag such as `isMesh`. */
export const has = (owner: unknown, flag: string): boolean => Object(owner)[flag] === true;

/** Reads a field that only older releases have. Later ones have a getter of that name, which prints a warning. */
const ownField = (owner: object | undefined, name: string): unknown =>
  owner && Object.getOwnPropertyDescriptor(owner, name)?.value;

/** Before r155, lights were by default π times as bright, and faded evenly to their `distance`. */
export function hasLegacyLights(renderer: Renderer | undefined): boolean {
  const legacy = ownField(renderer, "_useLegacyLights") ?? ownField(renderer, "useLegacyLights");
  return legacy === true || ownField(renderer, "physicallyCorrectLights") === false;
}

const SRGB_ENCODING = 3001;

/** Before r152, a colour space was an encoding. */
export function isSrgb(owner: object, field: "colorSpace" | "outputColorSpace"): boolean {
  const encoding = ownField(owner, field === "colorSpace" ? "encoding" : "outputEncoding");
  if (revision() < 152 && encoding !== undefined) return encoding === SRGB_ENCODING;
  return /^(srgb|display-p3)$/.test(String(Reflect.get(owner, field)));
}
