import { createContext } from "react";
import type { Stage } from "./stage.ts";

export type StageName = "wall" | "twin";

/** Stages outlast their pages: a WebGL context and its shaders take up to half a second to make. */
export const StagesContext = createContext(new Map<StageName, Stage>());
