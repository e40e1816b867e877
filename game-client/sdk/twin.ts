import type { BoardFields, Cell } from "../../shared/kinds/board.ts";
import type { GameEvent } from "../../shared/kinds/event.ts";
import type { Body, Contact, Physics } from "../../shared/kinds/physics.ts";
import type { Scene, Shape } from "../../shared/kinds/scene.ts";
import type { DebugDrawing } from "./debug/draw-types.ts";
import type { CanvasMirrorOptions, GameCanvas } from "./mirrors/canvas/canvas-types.ts";
import type { MatterEngine, MatterMirrorOptions } from "./mirrors/matter/matter-types.ts";
import type { PhaserGame, PhaserMirrorOptions } from "./mirrors/phaser/phaser-types.ts";
import type { PixiApplication, PixiMirrorOptions } from "./mirrors/pixi/pixi-types.ts";
import type { RapierMirrorOptions, RapierWorld } from "./mirrors/rapier/rapier-types.ts";
import type { ThreeMirrorOptions, ThreeRenderer, ThreeScene } from "./mirrors/three-types.ts";
import type { Connection } from "./options.ts";

/** The SDK only reads what it is given, and has copied it when the call returns. */
type Input<T> = T extends object ? { readonly [K in keyof T]: Input<T[K]> } : T;

/** A grid of cells, for `twin.board`. */
export type BoardInput = Input<Omit<BoardFields, "cells">> & { readonly cells: ArrayLike<Cell> };
/** A world's shapes, fixtures and units, for `twin.scene`. */
export type SceneInput = Input<Scene>;
/** A named shape of a scene, to which bodies and fixtures refer. */
export type ShapeInput = Input<Shape>;
/** One object of a world, as it is in one step. */
export type BodyInput = Input<Body>;
/** A collision in one step. */
export type ContactInput = Input<Contact>;
/** One step of a world, for `twin.physics`. */
export type PhysicsInput = Input<Omit<Physics, "looks">> & {
  /** The step's session time. By default `twin.now()`; give it when one frame runs several steps. */
  readonly t?: number;
};
/** How serious an event is: "debug", "info", "warn" or "error". */
export type EventLevel = NonNullable<GameEvent["level"]>;

/** How much was lost in this session, by cause. It is also sent, as the event `playtwin.lost`. */
export type Losses = Partial<Record<LossCause, number>>;
/**
 * Why something was lost: it was NaN or infinite (`nonFinite`), exceeded a limit (`overLimit`), could not be read
 * (`unreadable`), was dropped to make room (`outboxFull`), or was forbidden by the broker (`refused`).
 */
export type LossCause = "nonFinite" | "overLimit" | "unreadable" | "outboxFull" | "refused";

/** Times the named parts of a frame. */
export interface Zones {
  /** Opens a zone, inside the one that is open if there is one. */
  begin(name: string): void;
  /** Ends the zone that was opened last. */
  end(): void;
}

/** A lane beside the main thread. Its zones may span frames, and belong to the frame in which they end. */
export interface ProfilerThread extends Zones {
  /** Opens a zone, and returns the function that ends exactly that zone, so jobs that overlap can end in any order. */
  begin(name: string): () => void;
  /**
   * Ends the latest zone that the calling code began, or its latest of that name. In Node that works across `await`. If
   * the caller is not known, it ends the earliest open zone of that name or, without a name, the zone begun last.
   */
  end(name?: string): void;
  /**
   * Adds a job that was timed elsewhere, such as in a worker. Each `start` counts from the job's start, which is
   * the session time `startT`; by default the job has just ended.
   */
  add(zones: readonly { name: string; ms: number; start?: number; depth?: number }[], startT?: number): void;
}

/** Times the game's frames, and the zones within them. */
export interface Profiler extends Zones {
  /**
   * Begins a frame. Its time runs until the next `beginFrame`. Once you call this, the SDK marks no frames by itself.
   */
  beginFrame(): void;
  /** Marks the end of the frame's work. The time since `beginFrame` is its CPU time. */
  endFrame(): void;
  /** Records a number for the current frame, such as how many enemies are alive. */
  counter(name: string, value: number): void;
  /** Returns the lane of this name, for work that runs beside the main loop. */
  thread(name: string): ProfilerThread;
  /** Labels the time until the next frame as a pause, for a game that stops its loop. */
  pause(reason: string): void;
  /** Counts a renderer's work and GPU time. `autoProfile` does this for every renderer made after the SDK loaded. */
  watchRenderer(renderer: ThreeRenderer): void;
}

/** One session of a game on a device. No call blocks or throws. */
export interface Twin<Config = Record<string, unknown>> {
  /** The device's id. */
  readonly device: string;
  /** The id of this session. Each call of `connect` begins a new one. */
  readonly session: string;
  /** The config in force. It is there as soon as `connect` returns. */
  readonly config: Config;
  /** Whether the twin is online now and, if not, why. */
  readonly connection: Connection;
  /** How much has been lost in this session, by cause. */
  readonly lost: Losses;
  /** Times frames and zones. */
  readonly profiler: Profiler;
  /** Session time: the milliseconds since `connect`. */
  now(): number;
  /** Sends a grid of cells, as one message and at once. Any other fields on the object are sent and recorded too. */
  board<B extends BoardInput>(board: B): void;
  /** Sends the world's shapes and fixtures, which replace the earlier ones. Call it whenever they change. */
  scene(scene: SceneInput): void;
  /** Sends one step, with every body that the world has now. Steps are sent in batches. */
  physics(step: PhysicsInput): void;
  /** Marks this moment on the timeline, as in `event("died", { cause: "lava" })`. The default level is "info". */
  event(name: string, data?: unknown, level?: EventLevel): void;
  /** Sends values that belong to no body, such as `{ score }`. You can call it every frame: only changes are sent. */
  watch(values: object): void;
  /** Draws debug lines, shapes and text in the twin. */
  readonly draw: DebugDrawing;
  /**
   * Sends a bug report. It marks this moment, and keeps the minute before it from being trimmed. Returns the link that
   * opens it.
   */
  report(report?: { note?: string }): string;
  /** Sends a Three.js scene as it looks, through the camera that draws it. Returns the function that stops it. */
  mirrorThree(scene: ThreeScene, options?: ThreeMirrorOptions): () => void;
  /** Sends a Rapier world's shapes, and its bodies after each `world.step()`. Returns the function that stops it. */
  mirrorRapier(world: RapierWorld, options?: RapierMirrorOptions): () => void;
  /** Sends what a Phaser 3 or 4 game draws. Call it at any time after `new Phaser.Game()`. Returns the function that stops it. */
  mirrorPhaser(game: PhaserGame, options?: PhaserMirrorOptions): () => void;
  /** Sends what a PixiJS 8 application draws. Call it before or after `app.init()`. Returns the function that stops it. */
  mirrorPixi(app: PixiApplication, options?: PixiMirrorOptions): () => void;
  /** Sends a Matter.js engine's shapes, and its bodies after each update. Returns the function that stops it. */
  mirrorMatter(engine: MatterEngine, options?: MatterMirrorOptions): () => void;
  /** Sends pictures of a canvas, and stops those of any earlier canvas. Returns the function that stops it. */
  mirrorCanvas(canvas: GameCanvas, options?: CanvasMirrorOptions): () => void;
  /** Resolves once the broker has acknowledged everything so far, or the twin is closed. */
  flush(): Promise<void>;
  /**
   * Sends what is waiting, and then disconnects. If no broker answers, or nothing is sent for `timeoutMs` (5,000 by
   * default), the rest is stored for the next run.
   */
  close(options?: { timeoutMs?: number }): Promise<void>;
}
