import type { ComponentType } from "react";
import type { UpKind } from "../../shared/protocol/registry.ts";
import type { TwinKind } from "../data/playback/stepping.ts";

export interface ViewProps {
  /** The twin alone fills the window, with nothing over it. */
  bare: boolean;
}

/** One way to show a session in the twin's panel. */
export interface View {
  name: string;
  label: string;
  /** The view is offered for a session that has any of these kinds, and reports the gaps of the first. */
  kinds: UpKind[];
  /** The kind that the timeline's step buttons go by. */
  stepKind?: TwinKind;
  /** The name of the view that this one is shown beside, in a session that has both. */
  beside?: string;
  Content: ComponentType<ViewProps>;
}
