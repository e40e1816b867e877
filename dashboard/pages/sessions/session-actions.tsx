import type { ReactNode } from "react";

export function SessionActions(): ReactNode {
  return null;
}
