import { Box3, Raycaster, Scene, Vector2, Vector3 } from "three";
import type { Scene as GameScene } from "../../../shared/protocol/kinds/scene.ts";
import type { BodyFrame } from "../../../shared/protocol/physics/body-frame.ts";
import { MAX_STEP_MS, Playout } from "../../data/playback/playout.ts";
import type { SessionStore } from "../../data/session-store.ts";
import type { Colors } from "../../ui/colors.ts";
import { cssColor } from "../css-color.ts";
import { createLights } from "../lights.ts";
import { Orbit } from "../orbit.ts";
import type { Point } from "../pose.ts";
import type { Mirror, Stage } from "../stage.ts";
import { Annotations } from "./annotations.ts";
import { boundsOf, middleOf } from "./bounds.ts";
import { addGrid } from "./grid.ts";
import { Lines } from "./lines.ts";
import { type BodyId, is3d, momentAt, slotOf } from "./poses.ts";
import { addArrows, addTrails, recentContacts, TRAIL_MS } from "./traces.ts";
import { World } from "./world.ts";

/** A click this near a body picks it, however small it is. */
const PICK_PX = 12;

/** What may be drawn over the bodies. */
export const guides = ["labels", "trails", "velocity", "contacts"] as const;
export type Guide = (typeof guides)[number];

export interface BodiesOptions {
  /** By default from the top for a flat world, and in orbit for a 3D one. */
  view?: "orbit" | "top";
  guides: readonly Guide[];
  selected?: BodyId;
  follow: boolean;
}

interface MirrorParts {
  stage: Stage;
  overlay: HTMLCanvasElement;
  store: SessionStore;
  colors: Colors;
  /** Tells how the camera was set up, each time that it is. */
  onFramed(framing: { view: "orbit" | "top"; gridMetres: number }): void;
}

/** Any game's world at the session's cursor, from `scene` and `physics` alone. */
export class BodiesMirror implements Mirror {
  readonly scene = new Scene();
  readonly #parts: MirrorParts;
  readonly #orbit: Orbit;
  readonly #annotations: Annotations;
  readonly #world = new World();
  readonly #grid = new Lines();
  /** Trails and arrows. */
  readonly #traces = new Lines(true);
  readonly #playout = new Playout();
  readonly #unsubscribe: () => void;
  #options: BodiesOptions = { guides: [], follow: false };
  #gameScene?: GameScene;
  #step?: BodyFrame;
  /** The scene that the camera was fitted to, as JSON: a device sends the same one again when it reconnects. */
  #framed?: { scene?: string; hadBodies: boolean };

  constructor(parts: MirrorParts) {
    const { stage, store } = parts;
    this.#parts = parts;
    this.#orbit = new Orbit(stage.canvas, stage.invalidate);
    this.#annotations = new Annotations(parts.overlay, parts.colors);
    this.#world.group.add(this.#grid.object, this.#traces.object);
    this.scene.add(...createLights(), this.#world.group);
    this.#playout.observe(store.getState().timeline, performance.now());
    let shown = "";
    this.#unsubscribe = store.subscribe((state, before) => {
      if (state.live) this.#playout.observe(state.timeline, performance.now());
      const { ready, live, playing, cursorT, timeline } = state;
      // Only the scene and the physics near the cursor change the picture, and a seek keeps the last one until it is in.
      const batches = timeline.range("physics", cursorT - TRAIL_MS, cursorT + MAX_STEP_MS).length;
      const picture = [
        live,
        playing,
        cursorT,
        batches,
        timeline.latestAt("physics", cursorT)?.id,
        timeline.latestAt("scene", cursorT)?.id,
      ].join();
      if (!ready || (before.ready && picture === shown)) return;
      shown = picture;
      stage.invalidate();
    });
  }

  get camera(): Mirror["camera"] {
    return this.#orbit.camera;
  }

  setOptions(options: BodiesOptions): void {
    if (options.view !== this.#options.view) this.#framed = undefined;
    this.#options = options;
    this.#parts.stage.invalidate();
  }

  fit(): void {
    this.#framed = undefined;
    this.#parts.stage.invalidate();
  }

  /** The body at a point of the canvas, in CSS pixels. */
  bodyAt(x: number, y: number): BodyId | undefined {
    const { clientWidth, clientHeight } = this.#parts.stage.canvas;
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2((x / clientWidth) * 2 - 1, 1 - (y / clientHeight) * 2), this.camera);
    const near = this.#world.bodies.map((body) => {
      const at = this.#annotations.project(middleOf(body.shape, body));
      return { slot: body.slot, px: at ? Math.hypot(at.x - x, at.y - y) : Infinity };
    });
    const [nearest] = near.filter(({ px }) => px < PICK_PX).sort((a, b) => a.px - b.px);
    return this.#step?.roster[this.#world.slotOn(ray) ?? nearest?.slot ?? -1]?.id;
  }

  resize(width: number, height: number): void {
    this.#orbit.resize(width, height);
    this.#annotations.resize(width, height);
  }

  update(nowMs: number): boolean {
    const { timeline, cursorT, live, playing, ready } = this.#parts.store.getState();
    if (ready) {
      const t = live ? this.#playout.timeAt(nowMs) : cursorT;
      // At first the live clock may be before all that is loaded.
      const moment = momentAt(timeline, t) ?? (live ? momentAt(timeline, cursorT) : undefined);
      const scene = timeline.latestAt(
        "scene",
        live && !this.#playout.isPlaying ? cursorT : Math.max(t, moment?.step.t ?? 0),
      )?.value;
      this.#step = moment?.step;
      if (scene !== this.#gameScene || !this.#framed || (moment && !this.#framed.hadBodies)) this.#setScene(scene);
      // A paused twin shows a real step, not a blend of two.
      this.#world.show(moment && !live && !playing ? { ...moment, next: undefined } : moment);
    }
    this.#decorate();
    return ready && live && this.#playout.isPlaying;
  }

  dispose(): void {
    this.#unsubscribe();
    this.#annotations.clear();
    for (const part of [this.#orbit, this.#world, this.#grid, this.#traces]) part.dispose();
  }

  #setScene(scene: GameScene | undefined): void {
    this.#gameScene = scene;
    const flat = !is3d(scene, this.#step);
    this.#world.setScene(scene, flat);
    const framing = { scene: JSON.stringify([scene?.handedness, scene?.fixtures]), hadBodies: !!this.#step };
    if (this.#framed?.scene === framing.scene && (this.#framed.hadBodies || !framing.hadBodies)) return;
    this.#framed = framing;
    const bounds = boundsOf(scene, this.#step);
    this.#grid.clear();
    const gridMetres = addGrid(this.#grid, bounds, flat, cssColor(this.#parts.colors.grid));
    this.#grid.commit();
    const { view = flat ? "top" : "orbit" } = this.#options;
    const top = flat ? new Vector3(0, 0, 1) : new Vector3(0, 1, 0.001);
    const box = new Box3().setFromPoints([bounds.min, bounds.max].map((corner) => this.#inView(corner)));
    this.#orbit.frame(box, view === "top" ? top : new Vector3(0.45, flat ? 0.3 : 0.6, 1), view === "top");
    this.#parts.onFramed({ view, gridMetres });
  }

  #inView(point: Point): Vector3 {
    return new Vector3().copy(point).multiply(this.#world.group.scale);
  }

  #decorate(): void {
    const { guides: shown, selected, follow } = this.#options;
    const { timeline } = this.#parts.store.getState();
    const { bodies, group } = this.#world;
    const step = this.#step;
    const slot = step && selected !== undefined ? slotOf(step, selected) : -1;
    const chosen = slot < 0 ? undefined : bodies.find((body) => body.slot === slot);
    if (chosen && follow) this.#orbit.follow(this.#inView(chosen));
    for (const part of [this.#traces, this.#annotations]) part.clear();
    this.#annotations.aim(this.camera, group);

    if (step && shown.includes("trails")) addTrails(this.#traces, timeline, step, bodies);
    if (step && shown.includes("velocity")) {
      const facing = this.#inView(this.camera.getWorldDirection(new Vector3()));
      addArrows(this.#traces, step, bodies, facing, cssColor(this.#parts.colors.text));
    }
    if (step && shown.includes("contacts"))
      for (const spot of recentContacts(timeline, step)) this.#annotations.contact(spot);
    if (chosen) {
      this.#annotations.ring(chosen);
      this.#annotations.label(chosen, step?.roster[slot]?.label ?? String(selected));
    }
    for (const body of shown.includes("labels") ? bodies : []) {
      const label = step?.roster[body.slot]?.label;
      if (label) this.#annotations.label(body, label);
    }
    this.#traces.commit();
  }
}
