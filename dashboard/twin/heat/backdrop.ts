import {
  Box3,
  type Camera,
  Color,
  LinearSRGBColorSpace,
  Mesh,
  PlaneGeometry,
  ShaderMaterial,
  Vector3,
  Vector4,
  type WebGLRenderer,
} from "three";
import type { Level } from "../../../shared/heat/level.ts";
import type { LookValues } from "../../../shared/world/looks.ts";
import type { Colors } from "../../ui/colors.ts";
import type { AssetLibrary } from "../art/asset-library.ts";
import { addBoxOf } from "../world/extent.ts";
import { Painter, setUpRenderer } from "../world/painter.ts";
import { PlayerCameras } from "../world/player-camera.ts";
import { World } from "../world/world.ts";

/**
 * Fog would hide a level that is seen from afar, and post-processing would lose the depth buffer that the heat needs.
 */
const PLAIN: LookValues = { aliased: false, fogColor: false, deferred: false };
/** The opacity of the veil that makes heat stand out: black over art, and the page's colour over plain shapes. */
const VEIL = { art: 0.25, plain: 0.35 };

/** The level under a heat map: a recorded world that stands still, or none. */
export class Backdrop {
  readonly world: World;
  /** The game's own camera at that moment. */
  player?: Camera;
  readonly #painter = new Painter();
  readonly #playerCameras = new PlayerCameras();
  readonly #colors: Colors;
  readonly #veilColor = new Vector4();
  readonly #veil = new Mesh(
    new PlaneGeometry(2, 2),
    new ShaderMaterial({
      vertexShader: "void main() { gl_Position = vec4(position.xy, 0.0, 1.0); }",
      fragmentShader: "uniform vec4 color; void main() { gl_FragColor = color; }",
      uniforms: { color: { value: this.#veilColor } },
      transparent: true,
      depthTest: false,
    }),
  );
  #scene: Level["scene"];

  constructor(library: AssetLibrary, colors: Colors, onChange: () => void) {
    this.#colors = colors;
    this.world = new World(library, onChange);
    this.#veil.frustumCulled = false;
    this.#veil.layers.enableAll();
  }

  /** Without a level, `yDown` says which way Y points. */
  show(level: Level | undefined, yDown: boolean): void {
    const { world } = this;
    const step = level?.step;
    this.#scene = level ? level.scene : { yDown };
    world.setMoment(step && { step }, () => (step ? world.art.looks.lookAhead(level.timeline, step.t) : []));
    world.orient(this.#scene);
    this.player = this.#playerCameras.viewsOf(world, 1, this.#scene?.unitsPerMetre || 1)[0]?.camera;
  }

  /** `focus` is where the camera looks, in the game's space. */
  update(focus: Vector3, isFlat: boolean): void {
    const fixtureFinish = isFlat || this.world.hasArt ? "solid" : "wall";
    this.world.draw(this.#scene, { showsColliders: false, fixtureFinish, lineColor: this.#colors.text }, focus);
  }

  /**
   * The box around a plain world's fixtures. Empty for a mirror's world, whose sky and ground reach far past its level.
   */
  get walls(): Box3 {
    const box = new Box3();
    if (this.world.hasArt) return box;
    for (let slot = 0; slot < this.world.fixtureCount; slot++) addBoxOf(this.world, slot, box, true);
    return Number.isFinite(box.getSize(new Vector3()).length()) ? box : box.makeEmpty();
  }

  /** Draws the level without what is above `top`, and leaves the renderer ready to draw over it. */
  paint(renderer: WebGLRenderer, camera: Camera, top = Infinity): void {
    const { world } = this;
    const cut = Number.isFinite(top) && { clippingPlanes: [0, -world.root.scale.y, 0, top] };
    renderer.domElement.style.background = this.#painter.paint(renderer, world, [{ camera }], { ...PLAIN, ...cut });
    setUpRenderer(renderer, { linearOutput: renderer.outputColorSpace !== "srgb" });
    renderer.autoClear = false;
    const { r, g, b } = new Color().setStyle(world.hasArt ? "black" : this.#colors.background, LinearSRGBColorSpace);
    this.#veilColor.set(r, g, b, world.hasArt ? VEIL.art : VEIL.plain);
    renderer.render(this.#veil, camera);
  }

  dispose(renderer: WebGLRenderer): void {
    setUpRenderer(renderer);
    renderer.domElement.style.background = "";
    for (const part of [this.world, this.#painter, this.#veil.geometry, this.#veil.material]) part.dispose();
  }
}
