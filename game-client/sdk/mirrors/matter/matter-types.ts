// The few types of Matter.js that the SDK's own types need. They are declared here, so that it is not a dependency.

/** An `Engine`. */
export interface MatterEngine {
  readonly world: object;
  readonly timing: object;
}

/** The options of `twin.mirrorMatter`. */
export interface MatterMirrorOptions {
  /** Return false to leave a body or a constraint out. */
  filter?(object: { readonly id: number; readonly label: string }): boolean;
  /** With false, collisions are not sent. */
  contacts?: boolean;
}
