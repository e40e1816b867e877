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
