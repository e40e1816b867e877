import { Box3, type Camera, Raycaster, Vector2, Vector3, type WebGLRenderer } from "three";
import type { BodyId } from "../../../shared/kinds/physics.ts";
import type { Scene } from "../../../shared/kinds/scene.ts";
import { slotOf } from "../../../shared/world/family.ts";
import { MAX_STEP_MS, Playout } from "../../data/playback/playout.ts";
import type { SessionState, SessionStore } from "../../data/session-store.ts";
import type { Colors } from "../../ui/colors.ts";
import type { AssetLibrary } from "../art/asset-library.ts";
import { cssColor } from "../css-color.ts";
import type { Mirror, Stage } from "../stage.ts";
import { addGrid } from "./grid.ts";
import { type Guide, Guides } from "./guides.ts";
import { Lines } from "./lines.ts";
import { momentAt } from "./moment.ts";
import { Painter, setUpRenderer } from "./painter.ts";
import { type CameraView, PlayerCameras } from "./player-camera.ts";
import { TRAIL_MS } from "./traces.ts";
import { type FreeView, Viewpoint } from "./viewpoint.ts";
import { World } from "./world.ts";

/** A click this near a body picks it, however small it is. */
const PICK_PX = 12;

export type ViewName = FreeView | "player";

export interface WorldOptions {
  /** By default the player's for a mirror's world, from the top for a flat one, and otherwise in orbit. */
  view?: ViewName;
  guides: readonly Guide[];
  selected?: BodyId;
  follow: boolean;
  /** The world alone, with edges as smooth or jagged as the game's. */
  bare: boolean;
}

/** What the page shows of the twin. */
export interface WorldStatus {
  view: ViewName;
  hasCamera: boolean;
  hasArt: boolean;
  /** True for a 2D game's mirror, whose world is seen only from the front. */
  isFlat: boolean;
  /** The moment or its art is on its way from the console. */
  isLoading: boolean;
  /** The game draws on its canvas without smoothing edges. */
  isJagged: boolean;
  /** The units between two lines of the grid, if there is one. */
  gridUnits?: number;
}

interface MirrorParts {
  stage: Stage;
  overlay: HTMLCanvasElement;
  store: SessionStore;
  library: AssetLibrary;
  colors: Colors;
  onStatus(status: WorldStatus): void;
}

/** A key that changes whenever the picture must be drawn again. Other messages and a loading seek leave it alone. */
function pictureOf({ live, playing, cursorT, timeline }: SessionState): string {
  const batches = timeline.range("physics", cursorT - TRAIL_MS, live ? cursorT + MAX_STEP_MS : Infinity).length;
  const latest = (["physics", "scene", "draw"] as const).map((kind) => timeline.latestAt(kind, cursorT)?.id);
  return [live, playing, cursorT, batches, latest].join();
}

/** Any game's world at the session's cursor. */
export class WorldMirror implements Mirror {
  readonly #parts: MirrorParts;
  readonly #world: World;
  readonly #viewpoint: Viewpoint;
  readonly #guides: Guides;
  readonly #painter = new Painter();
  readonly #playerCameras = new PlayerCameras();
  readonly #grid = new Lines();
  readonly #playout = new Playout();
  readonly #unsubscribe: () => void;
  #options: WorldOptions = { guides: [], follow: false, bare: false };
  #gameScene?: Scene;
  #t = 0;
  #aspect = 1;
  #playerViews: CameraView[] = [];
  #views: CameraView[] = [];
  #assetsCome = 0;
  #status = "";
  #gridUnits?: number;

  constructor(parts: MirrorParts) {
    const { stage, store } = parts;
    this.#parts = parts;
    this.#world = new World(parts.library, () => {
      if (!this.#world.hasArt) this.#assetsCome++;
      stage.invalidate();
    });
    this.#viewpoint = new Viewpoint(this.#world, stage.canvas, stage.invalidate);
    this.#guides = new Guides(this.#world, parts.overlay, parts.colors);
    this.#world.root.add(this.#grid.object);
    this.#playout.observe(store.getState().timeline, performance.now());
    let shown = "";
    this.#unsubscribe = store.subscribe((state, before) => {
      if (state.live) this.#playout.observe(state.timeline, performance.now());
      const picture = pictureOf(state);
      if (!state.ready || (before.ready && picture === shown)) return;
      shown = picture;
      stage.invalidate();
    });
  }

  get scene(): Mirror["scene"] {
    return this.#world.scene;
  }

  get camera(): Camera {
    return this.#views[0]?.camera ?? this.#viewpoint.orbit.camera;
  }

  setOptions(options: WorldOptions): void {
    this.#options = options;
    this.#parts.stage.invalidate();
  }

  fit(): void {
    this.#viewpoint.reset();
    this.#parts.stage.invalidate();
  }

  /** If the player's view is shown, moves the free camera there, and returns the free view to continue in. */
  leavePlayer(): FreeView | undefined {
    const [player] = this.#playerViews;
    if (!player || this.#views[0] !== player) return undefined;
    this.#viewpoint.takeOver(player.camera, this.#gameScene);
    this.#views = [];
    this.setOptions({ ...this.#options, view: this.#viewpoint.view });
    return this.#viewpoint.view;
  }

  /** The body at a point of the canvas, in CSS pixels. Of a model's many, the one that stands for it, or else the very one. */
  bodyAt(x: number, y: number): BodyId | undefined {
    const { clientWidth, clientHeight } = this.#parts.stage.canvas;
    const { step, placement } = this.#world;
    const ray = new Raycaster();
    ray.layers.mask = this.camera.layers.mask;
    ray.setFromCamera(new Vector2((x / clientWidth) * 2 - 1, 1 - (y / clientHeight) * 2), this.camera);
    const near = this.#guides.bodies().map((body) => {
      const at = this.#guides.annotations.project(this.#guides.middleOf(body));
      return { slot: body.slot, px: at ? Math.hypot(at.x - x, at.y - y) : Infinity };
    });
    const [nearest] = near.filter(({ px }) => px < PICK_PX).sort((a, b) => a.px - b.px);
    const { flat, root } = this.#world;
    if (flat.layout) {
      const { origin, direction } = ray.ray;
      const point = direction
        .clone()
        .multiplyScalar(-origin.z / direction.z)
        .add(origin)
        .multiply(root.scale);
      const isCollider = nearest && !step.details[nearest.slot]?.paint;
      return step.roster[isCollider ? nearest.slot : flat.slotAt(point, Boolean(this.#views[0]?.isScreen))]?.id;
    }
    const line: number[] = [];
    for (
      let slot = this.#world.hitOn(ray)?.owner ?? nearest?.slot ?? -1;
      slot >= 0;
      slot = placement.parents[slot] as number
    )
      line.push(slot);
    const standing =
      line.findLast((slot) => step.details[slot]?.state) ?? line.find((slot) => step.roster[slot]?.label);
    const id = step.roster[(this.#world.hasArt ? standing : undefined) ?? line[0] ?? -1]?.id;
    return id === this.#options.selected ? step.roster[line[0] ?? -1]?.id : id;
  }

  resize(width: number, height: number): void {
    this.#aspect = width / height;
    this.#viewpoint.orbit.resize(width, height);
    this.#guides.annotations.resize(width, height);
  }

  update(nowMs: number): boolean {
    const { timeline, live, ready } = this.#parts.store.getState();
    const { view: wanted, guides, selected, follow, bare } = this.#options;
    const world = this.#world;
    const viewpoint = this.#viewpoint;
    if (ready) this.#takeMoment(nowMs);
    const scene = this.#gameScene;
    world.orient(scene);
    this.#playerViews = this.#playerCameras.viewsOf(world, this.#aspect, scene?.unitsPerMetre || 1);
    const player = this.#playerViews[0]?.camera;
    const asPlayer = player && !follow && (wanted === "player" || (!wanted && world.hasArt)) ? player : undefined;
    const slot = selected === undefined || bare ? -1 : slotOf(world.step, selected);
    if (slot >= 0 && follow)
      viewpoint.orbit.follow(
        new Vector3().fromArray(world.placement.matrices, slot * 16 + 12).multiply(world.root.scale),
      );

    const draw = (): void => {
      const focus = asPlayer
        ? new Vector3().setFromMatrixPosition(asPlayer.matrixWorld)
        : viewpoint.orbit.target.clone();
      const fixtureFinish = asPlayer || viewpoint.isFlat || world.hasArt ? "solid" : "wall";
      const style = {
        showsColliders: guides.includes("colliders"),
        fixtureFinish,
        lineColor: this.#parts.colors.text,
      } as const;
      world.draw(scene, style, focus.multiply(world.root.scale));
    };
    draw();
    const isEmpty = world.step.roster.length + world.fixtureCount === 0;
    const drawn = isEmpty ? this.#guides.drawing.boxAt(timeline, this.#t) : new Box3();
    if (viewpoint.update(scene, wanted === "player" ? undefined : wanted, player, this.#assetsCome, drawn)) {
      draw();
      this.#drawGrid();
    }
    const { orbit } = viewpoint;
    orbit.camera.layers.mask = player?.layers.mask ?? 1;
    orbit.isEnabled = !bare || !asPlayer;
    const isFlying = orbit.fly(nowMs);
    this.#views = asPlayer ? this.#playerViews : [{ camera: orbit.camera }];
    this.#grid.object.visible = !asPlayer && !bare && !world.hasArt;
    const playerCamera = asPlayer || bare ? undefined : player;
    this.#guides.update({ timeline, t: this.#t, camera: this.camera, shown: guides, selected: slot, playerCamera });
    const setting = world.art.looks.setting?.values;
    this.#tell({
      view: asPlayer ? "player" : viewpoint.view,
      hasCamera: !!player,
      hasArt: world.hasArt,
      isFlat: Boolean(world.flat.layout),
      isLoading: !ready || this.#parts.library.isLoading,
      isJagged: Boolean(setting?.aliased && !setting.deferred),
      gridUnits: this.#grid.object.visible ? this.#gridUnits : undefined,
    });
    return isFlying || (ready && live && this.#playout.isPlaying);
  }

  draw(renderer: WebGLRenderer): void {
    renderer.domElement.style.background = this.#painter.paint(
      renderer,
      this.#world,
      this.#views,
      this.#options.bare ? {} : { aliased: false },
    );
    setUpRenderer(renderer, { linearOutput: renderer.outputColorSpace !== "srgb" });
    if (this.#guides.isEmpty) return;
    renderer.autoClear = false;
    for (const object of this.#guides.scene.children[0]?.children ?? []) object.layers.enableAll();
    renderer.render(this.#guides.scene, this.camera);
    renderer.autoClear = true;
  }

  dispose(renderer: WebGLRenderer): void {
    this.#unsubscribe();
    setUpRenderer(renderer);
    renderer.domElement.style.background = "";
    for (const part of [this.#viewpoint.orbit, this.#world, this.#guides, this.#painter, this.#grid]) part.dispose();
  }

  #takeMoment(nowMs: number): void {
    const { timeline, cursorT, live, playing } = this.#parts.store.getState();
    const t = live ? this.#playout.timeAt(nowMs) : cursorT;
    // At first the live clock may be earlier than everything that is loaded.
    const moment = momentAt(timeline, t) ?? (live ? momentAt(timeline, cursorT) : undefined);
    this.#t = live && !this.#playout.isPlaying ? cursorT : Math.max(t, moment?.step.t ?? 0);
    this.#gameScene = timeline.latestAt("scene", this.#t)?.value;
    // A paused twin shows a real step, not a blend of two.
    const shown = moment && !live && !playing ? { step: moment.step } : moment;
    this.#world.setMoment(shown, () => this.#world.art.looks.lookAhead(timeline, moment?.step.t ?? t));
  }

  #drawGrid(): void {
    const { extent, isFlat } = this.#viewpoint;
    if (!extent) return;
    this.#grid.clear(extent.getCenter(new Vector3()));
    this.#gridUnits = addGrid(this.#grid, extent, isFlat, cssColor(this.#parts.colors.grid));
    this.#grid.commit();
  }

  #tell(status: WorldStatus): void {
    if (JSON.stringify(status) !== this.#status) this.#parts.onStatus(status);
    this.#status = JSON.stringify(status);
  }
}
