import type { ReactNode } from "react";

export function TopicsPage(): ReactNode {
  return null;
}
