// The little of Rapier that the SDK touches, so that it is no dependency. It fits the 2D and the 3D package.

export interface RapierVector {
  x: number;
  y: number;
  z?: number;
}

export interface RapierBody {
  readonly userData?: unknown;
  isFixed(): boolean;
  isSleeping(): boolean;
  linvel(target?: RapierVector): RapierVector;
}

export interface RapierCollider {
  readonly shape: { readonly type: number };
  parent(): RapierBody | null;
  isEnabled(): boolean;
  volume(): number;
  clearShapeCache?(): void;
  translation(target?: RapierVector): RapierVector;
  /** An angle in 2D. */
  rotation(target?: RapierVector): number | { x: number; y: number; z: number; w: number };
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

export interface RapierMirrorOptions {
  /** Asked once for each collider. By default it reads `label` and `color` from the body's `userData`. */
  describe?(collider: RapierCollider): { label?: string; color?: string } | undefined;
  /** Sends each contact as it begins. On by default; in a dense pile it is most of the mirror's cost. */
  contacts?: boolean;
}
