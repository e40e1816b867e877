import type { ReactNode } from "react";

export function ConnectPage(): ReactNode {
  return null;
}
