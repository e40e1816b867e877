// The parts of Rapier 2D and 3D that the SDK uses. They are declared here, so that it is not a dependency.

export interface RapierVector {
  x: number;
  y: number;
  z?: number;
}

/** An angle in 2D. */
export type RapierRotation = number | { x: number; y: number; z: number; w: number };

/** The members of `ShapeType` that a shape's fields do not tell apart. In 2D, 11 is a shape with no `radius`. */
export const ShapeType = { ball: 0, capsule: 2, polyline: 4, triMesh: 6, cone: 11, roundCone: 15 };

/** The fields of every kind of `Shape`. */
export interface RapierShape {
  readonly type: number;
  radius?: number;
  halfHeight?: number;
  halfExtents?: RapierVector;
  borderRadius?: number;
  a?: RapierVector;
  b?: RapierVector;
  c?: RapierVector;
  normal?: RapierVector;
  vertices?: Float32Array;
  indices?: Uint32Array | null;
  heights?: Float32Array;
  scale?: RapierVector;
  nrows?: number;
  data?: ArrayLike<number>;
  voxelSize?: RapierVector;
  shapes?: RapierShape[];
  positions?: RapierVector[];
  rotations?: RapierRotation[];
}

export interface RapierBody {
  readonly userData?: unknown;
  isFixed(): boolean;
  isSleeping(): boolean;
  linvel(target?: RapierVector): RapierVector;
}

export interface RapierCollider {
  readonly shape: RapierShape;
  parent(): RapierBody | null;
  isEnabled(): boolean;
  clearShapeCache?(): void;
  translation(target?: RapierVector): RapierVector;
  rotation(target?: RapierVector): RapierRotation;
}

export interface RapierManifold {
  numContacts(): number;
  contactImpulse(index: number): number;
  solverContactPoint(index: number): RapierVector | null;
}

/** A `World`. */
export interface RapierWorld {
  step(...args: never[]): void;
  forEachCollider(visit: (collider: RapierCollider) => void): void;
  contactPairsWith(collider: RapierCollider, visit: (other: RapierCollider) => void): void;
  contactPair(a: RapierCollider, b: RapierCollider, visit: (manifold: RapierManifold) => void): void;
}

/** The options of `twin.mirrorRapier`. */
export interface RapierMirrorOptions {
  /**
   * Gives a collider's label and colour, and is called once for each. By default they come from its body's `userData`.
   */
  describe?(collider: RapierCollider): { label?: string; color?: string } | undefined;
  /** Sends each contact as it begins. On by default; in a dense pile it is most of the mirror's cost. */
  contacts?: boolean;
}
