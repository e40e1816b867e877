import {
  Color,
  Mesh,
  MeshBasicMaterial,
  OrthographicCamera,
  PlaneGeometry,
  Scene,
  SRGBColorSpace,
  Texture,
  WebGLRenderer,
} from "three";
import { Sprites } from "./sprites.ts";

const BACKDROP_PX = 2048;
/** Phones have three or more device pixels to a CSS pixel, which costs much and shows little. */
const MAX_PIXEL_RATIO = 2;

/** A canvas that fills an element and shows a flat world, Y up, in two draw calls: the backdrop and the sprites. */
export class Stage {
  readonly renderer = new WebGLRenderer({ depth: false });
  readonly sprites = new Sprites();
  readonly camera = new OrthographicCamera(-1, 1, 1, -1, -1, 1);
  /** True while the canvas lacks a picture, so that a game which rests knows to draw one. */
  stale = true;
  widthPx = 1;
  heightPx = 1;
  readonly #scene = new Scene();
  readonly #backdrop = new Mesh(new PlaneGeometry(), new MeshBasicMaterial({ depthTest: false }));

  constructor(parent: HTMLElement) {
    const canvas = this.renderer.domElement;
    parent.prepend(canvas);
    // Sorting would measure the sprites' geometry each frame.
    this.renderer.sortObjects = false;
    this.#scene.add(this.#backdrop, this.sprites.mesh);
    canvas.addEventListener("webglcontextrestored", () => {
      this.stale = true;
    });
    new ResizeObserver(() => {
      this.widthPx = Math.max(1, parent.clientWidth);
      this.heightPx = Math.max(1, parent.clientHeight);
      this.stale = true;
    }).observe(parent);
  }

  /** Paints what never moves once, in world units around the origin. It stays until the next call. */
  paintBackdrop(width: number, height: number, surround: string, paint: (pen: CanvasRenderingContext2D) => void): void {
    const pxPerUnit = BACKDROP_PX / Math.max(width, height);
    const canvas = document.createElement("canvas");
    canvas.width = Math.round(width * pxPerUnit);
    canvas.height = Math.round(height * pxPerUnit);
    const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    pen.fillStyle = surround;
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.setTransform(pxPerUnit, 0, 0, -pxPerUnit, canvas.width / 2, canvas.height / 2);
    paint(pen);

    const { material, scale } = this.#backdrop;
    material.map?.dispose();
    material.map = Object.assign(new Texture(canvas), { colorSpace: SRGBColorSpace, needsUpdate: true });
    scale.set(width, height, 1);
    this.#scene.background = new Color(surround);
    this.stale = true;
  }

  /** Sets the camera so that `width` by `height` of the world fit on the screen. */
  fit(width: number, height: number): void {
    const unitsPerPx = Math.max(width / this.widthPx, height / this.heightPx);
    const { camera } = this;
    camera.right = (this.widthPx * unitsPerPx) / 2;
    camera.top = (this.heightPx * unitsPerPx) / 2;
    camera.left = -camera.right;
    camera.bottom = -camera.top;
    camera.updateProjectionMatrix();
  }

  draw(): void {
    const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    const { width, height } = this.renderer.domElement;
    if (width !== Math.floor(this.widthPx * ratio) || height !== Math.floor(this.heightPx * ratio)) {
      this.renderer.setDrawingBufferSize(this.widthPx, this.heightPx, ratio);
    }
    this.sprites.flush();
    this.renderer.render(this.#scene, this.camera);
    this.stale = false;
  }
}
