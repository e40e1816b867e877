// The little of Three.js that the SDK touches, so that it is no dependency.

/** A `WebGLRenderer`. */
export interface ThreeRenderer {
  render(...args: never[]): unknown;
  getContext(): unknown;
  readonly info: {
    autoReset: boolean;
    render: { calls: number; triangles: number };
    memory: { textures: number; geometries: number };
  };
}

export interface ThreeVector {
  x: number;
  y: number;
  z: number;
}

export interface ThreeMatrix {
  clone(): this;
  copy(matrix: ThreeMatrix): unknown;
  premultiply(matrix: ThreeMatrix): unknown;
  determinant(): number;
  decompose(position: unknown, quaternion: unknown, scale: unknown): unknown;
}

/** An `Object3D`. */
export interface ThreeObject {
  readonly id: number;
  readonly name: string;
  readonly visible: boolean;
  readonly children: readonly ThreeObject[];
  readonly matrixWorld: ThreeMatrix;
  readonly userData: Record<string, unknown>;
}

/** A `Scene`. */
export interface ThreeScene extends ThreeObject {
  readonly position: { clone(): ThreeVector };
  readonly quaternion: { clone(): ThreeVector & { w: number } };
  onAfterRender(...args: never[]): void;
}

export interface ThreeMirrorOptions {
  /** Return false to leave an object and its children out. */
  filter?(object: ThreeObject): boolean;
}
