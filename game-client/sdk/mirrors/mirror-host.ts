import type { Channel, UplinkNotice } from "../orders.ts";
import type { Phases } from "../profiler/phases.ts";
import type { StepRecorder } from "../step-recorder.ts";
import type { CanvasMirror, MirroredCanvas } from "./canvas/canvas-mirror.ts";
import type { MatterEngine, MatterMirrorOptions } from "./matter/matter-types.ts";
import type { PhaserGame, PhaserMirrorOptions } from "./phaser/phaser-types.ts";
import type { PixiApplication, PixiMirrorOptions } from "./pixi/pixi-types.ts";
import type { RapierMirror } from "./rapier/rapier-mirror.ts";
import type { ThreeMirror } from "./three/three-mirror.ts";

/** The profiler zone for a mirror's own work, so that the game's engine is not blamed for that time. */
export const MIRROR_PHASE = "Playtwin mirror";

/** What a mirror needs of its twin. */
export interface MirrorHost {
  channel: Channel;
  steps: StepRecorder;
  /** Absent without `autoProfile`. */
  phases?: Phases;
}

/** A mirror that has attached itself to its game's events. */
export interface RunningMirror {
  hear(notice: UplinkNotice): void;
  /** Resolves once its last frame and its art are with the uplink. */
  settle(): Promise<void>;
  stop(): void;
}

export type MirrorStart<Game, Options> = (host: MirrorHost, game: Game, options?: Options) => RunningMirror;

/** The code of each mirror. The build for bundlers gives a promise, so that a game loads only the mirrors that it uses. */
export interface MirrorCode {
  three(): Loaded<(host: MirrorHost) => ThreeMirror>;
  rapier(): Loaded<(host: MirrorHost) => RapierMirror>;
  phaser(): Loaded<MirrorStart<PhaserGame, PhaserMirrorOptions>>;
  pixi(): Loaded<MirrorStart<PixiApplication, PixiMirrorOptions>>;
  matter(): Loaded<MirrorStart<MatterEngine, MatterMirrorOptions>>;
  /** Absent in Node. */
  canvas?(): Loaded<(mirrored: MirroredCanvas) => CanvasMirror>;
  /** Reports every renderer that the game has made or makes later. Returns the function that stops it. */
  watchRenderers?(listener: (renderer: object) => void): () => void;
}

export type Loaded<Code> = Code | Promise<Code>;
