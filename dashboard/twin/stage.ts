import { type Camera, Material, type Scene, WebGLRenderer } from "three";

/** Something that a stage draws. */
export interface Mirror {
  readonly scene: Scene;
  readonly camera: Camera;
  /** In CSS pixels. */
  resize(width: number, height: number): void;
  /** Brings the scene up to date. Returns true while it is moving and wants another frame. */
  update(nowMs: number): boolean;
  /** Replaces the plain render of the scene, for a mirror that needs more. */
  draw?(renderer: WebGLRenderer): void;
  /** Frees the mirror, and restores the renderer's settings. The stage frees the scene's materials. */
  dispose(renderer: WebGLRenderer): void;
}

/** A WebGL canvas that outlasts its mirrors, and draws only after a change. Throws where there is no WebGL 2. */
export class Stage {
  readonly canvas = document.createElement("canvas");
  readonly #renderer: WebGLRenderer;
  readonly #observer = new ResizeObserver(() => this.draw());
  #mirror?: Mirror;
  #size = "";
  #frame = 0;
  /** The materials of past mirrors. They are freed only after the next is drawn, so that it can reuse their shaders. */
  readonly #pastMaterials = new Set<Material>();

  constructor({ antialias }: { antialias: boolean }) {
    const { canvas } = this;
    Object.assign(canvas.style, { display: "block", width: "100%", height: "100%" });
    this.#renderer = new WebGLRenderer({ canvas, alpha: true, antialias });
    // Until its first render, Three.js clears to opaque black.
    this.#renderer.setClearAlpha(0);
    this.#observer.observe(canvas);
    // Three.js uploads everything again by itself, but only when it is asked to draw.
    canvas.addEventListener("webglcontextrestored", this.invalidate);
  }

  /** Shows a mirror, and disposes of the one before it. */
  show(mirror: Mirror | undefined): void {
    this.#mirror?.scene.traverse((object) => {
      if ("material" in object && object.material instanceof Material) this.#pastMaterials.add(object.material);
    });
    this.#mirror?.dispose(this.#renderer);
    this.#mirror = mirror;
    this.#size = "";
    this.invalidate();
  }

  readonly invalidate = (): void => {
    this.#frame ||= requestAnimationFrame((nowMs) => this.draw(nowMs));
  };

  /** Draws at once, for a change that must appear together with one of the page's layout. */
  draw(nowMs = performance.now()): void {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const mirror = this.#mirror;
    if (!mirror) this.#renderer.clear();
    if (!mirror || width === 0 || height === 0) return;
    const pixelRatio = Math.min(devicePixelRatio, 2);
    const size = `${width} ${height} ${pixelRatio}`;
    if (size !== this.#size) {
      this.#size = size;
      this.#renderer.setDrawingBufferSize(width, height, pixelRatio);
      mirror.resize(width, height);
    }
    if (mirror.update(nowMs)) this.invalidate();
    if (mirror.draw) mirror.draw(this.#renderer);
    else this.#renderer.render(mirror.scene, mirror.camera);
    for (const material of this.#pastMaterials) material.dispose();
    this.#pastMaterials.clear();
  }
}
