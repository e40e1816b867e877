import type { ReactNode } from "react";

export function ConfigPanel(): ReactNode {
  return null;
}
