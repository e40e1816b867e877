import type { ReactNode } from "react";

export function ConfigPage(): ReactNode {
  return null;
}
