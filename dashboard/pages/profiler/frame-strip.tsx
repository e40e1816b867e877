import type { ReactNode } from "react";

export function FrameStrip(): ReactNode {
  return null;
}
