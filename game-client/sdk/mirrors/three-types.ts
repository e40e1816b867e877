// The few types of Three.js that the SDK's own types need. They are declared here, so that it is not a dependency.

/** A `WebGLRenderer` or a `WebGPURenderer`. */
export interface ThreeRenderer {
  render(...args: never[]): unknown;
  getContext(): unknown;
  readonly info: {
    autoReset: boolean;
    /** A `WebGPURenderer` counts its draws in `drawCalls`, and its renders in `calls`. */
    render: { calls: number; drawCalls?: number; triangles: number };
    memory: { textures: number; geometries: number };
  };
}

/** An `Object3D`. */
export interface ThreeObject {
  readonly id: number;
  readonly name: string;
  readonly visible: boolean;
  readonly children: readonly ThreeObject[];
  readonly userData: Record<string, unknown>;
}

/** A `Scene`. */
export interface ThreeScene extends ThreeObject {
  onAfterRender(...args: never[]): void;
}

/** The options of `twin.mirrorThree`. */
export interface ThreeMirrorOptions {
  /** Return false to leave an object and its children out. */
  filter?(object: ThreeObject): boolean;
  /** With false, no geometry and no texture leaves the device, and the twin shows bounding boxes. */
  art?: boolean;
  /**
   * By default a body's `state` is the numbers, strings and booleans of its `userData`. With false none is sent. A
   * function gives another object to take them from.
   */
  state?: boolean | { of(object: ThreeObject): object | undefined }["of"];
  /** How often the scene is read and sent; 30 by default. */
  updatesPerSecond?: number;
  /**
   * The limit on traffic for textures and geometry that keep changing; 4,096 by default. With 0, only the first state
   * of each is sent.
   */
  changingArtBytesPerSecond?: number;
}
