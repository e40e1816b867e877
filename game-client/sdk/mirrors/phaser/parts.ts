// What the mirror reads of Phaser, from 3.50 to 4. A field that only some releases or objects have is optional.
import type { MatterEngine } from "../matter/matter-types.ts";
import type { PhaserObject } from "./phaser-types.ts";

type Listener = (...args: never[]) => void;

export interface Emitter {
  on(event: string, listener: Listener): unknown;
  off(event: string, listener: Listener): unknown;
}

export interface Color {
  color: number;
  alphaGL: number;
}

export interface Renderer {
  width?: number;
  height?: number;
  gl?: WebGLRenderingContext;
  /** Only Phaser 4 has these. */
  renderNodes?: object;
}

export interface Game {
  events: Emitter;
  canvas: HTMLCanvasElement | null;
  renderer: Renderer | null;
  config: { backgroundColor: Color; transparent: boolean; antialiasGL: boolean; mipmapFilter: string };
  scene: { scenes: Scene[] };
  registry: { list: object };
}

export interface Scene {
  sys: {
    events: Emitter;
    settings: { key: string; status: number; visible: boolean };
    displayList: { list: GameObject[] };
    cameras: { cameras: Camera[] };
    data?: { list: object };
    make: Record<"container" | "renderTexture", (config: object, addToScene: boolean) => unknown>;
    lights?: { active: boolean; ambientColor: Rgb; lights: Light[] };
    arcadePhysics?: { world: ArcadeWorld | null };
    matterPhysics?: { world: { engine: MatterEngine } | null };
  };
}

type Sides = Record<"up" | "down" | "left" | "right", boolean>;

export interface ArcadeBody {
  gameObject?: GameObject | null;
  enable: boolean;
  /** The body's top left corner. */
  position: { x: number; y: number };
  velocity: { x: number; y: number };
  width: number;
  height: number;
  isCircle: boolean;
  blocked: Sides;
  touching: Sides;
}

export type ArcadeWorld = Record<"bodies" | "staticBodies", Set<ArcadeBody> | { entries: ArcadeBody[] }>;

export type Rgb = Record<"r" | "g" | "b", number>;

export interface Light {
  x: number;
  y: number;
  /** Only in Phaser 4 does a light have its own height. */
  z?: number;
  radius: number;
  intensity: number;
  /** From 0 to 1. */
  color: Rgb;
  visible: boolean;
  scrollFactorX: number;
  scrollFactorY: number;
}

export interface Matrix {
  a: number;
  b: number;
  c: number;
  d: number;
  e: number;
  f: number;
}

export interface CameraEffect {
  isRunning: boolean;
  isComplete?: boolean;
  red: number;
  green: number;
  blue: number;
  alpha: number;
}

export interface Filter {
  active: boolean;
  maskGameObject?: GameObject | null;
  invert?: boolean;
}

/** Phaser 3 has masks and pipelines where Phaser 4 has filters. */
export interface Maskable {
  mask?: { geometryMask?: GameObject | null; bitmapMask?: GameObject | null; invertAlpha?: boolean } | null;
  filters?: Record<"internal" | "external", { list: Filter[] }> | null;
}

export interface Camera extends Maskable {
  id: number;
  name: string;
  visible: boolean;
  alpha: number;
  x: number;
  y: number;
  width: number;
  height: number;
  scrollX: number;
  scrollY: number;
  roundPixels: boolean;
  /** From 3.85 on. */
  renderRoundPixels?: boolean;
  /** In Phaser 3 this does not include the scroll. */
  matrix: Matrix;
  matrixCombined?: Matrix;
  backgroundColor: Color;
  fadeEffect: CameraEffect;
  flashEffect: CameraEffect;
  _follow: object | null;
}

export interface TextureSource {
  texture: Texture;
  image: ImageBitmapSource & { src?: string };
  width: number;
  height: number;
  resolution: number;
  scaleMode: number;
  isCanvas: boolean;
  isVideo?: boolean;
  isRenderTexture: boolean;
  isGLTexture?: boolean;
  /** From 3.80 on, the WebGL texture is inside a wrapper. */
  glTexture: (WebGLTexture & { webGLTexture?: WebGLTexture }) | null;
}

export interface Texture {
  key: string;
  source: TextureSource[];
}

export interface Uvs {
  u0: number;
  v0: number;
  u1: number;
  v1: number;
}

export interface Frame extends Uvs {
  source: TextureSource;
  x: number;
  y: number;
  width: number;
  height: number;
  cutX: number;
  cutY: number;
  cutWidth: number;
  cutHeight: number;
  realWidth: number;
  realHeight: number;
  customPivot: boolean;
}

export interface Placed {
  x: number;
  y: number;
  rotation: number;
  scaleX: number;
  scaleY: number;
}

export interface Tinted {
  tintFill?: boolean | number;
  tintMode?: number;
}

export interface GameObject extends PhaserObject, Partial<Placed>, Tinted, Maskable {
  scene?: Scene;
  visible: boolean;
  renderFlags?: number;
  cameraFilter?: number;
  alpha?: number;
  blendMode?: number;
  scrollFactorX?: number;
  scrollFactorY?: number;
  data?: { list: object } | null;
  pipeline?: { name: string } | null;
  postPipelines?: object[];
  preFX?: { list: object[] } | null;
  lighting?: boolean;
  texture?: { key?: string } | null;
  layer?: { name?: string } | null;
  text?: unknown;
  body?: object | null;
}

export interface Sized extends GameObject {
  width: number;
  height: number;
  displayOriginX: number;
  displayOriginY: number;
}

/** An object with a colour and an alpha for each corner. */
export interface Cornered extends Sized {
  tintTopLeft: number;
  tintTopRight: number;
  tintBottomLeft: number;
  tintBottomRight: number;
  _alphaTL: number;
  _alphaTR: number;
  _alphaBL: number;
  _alphaBR: number;
}
