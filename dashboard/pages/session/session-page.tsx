import type { ReactNode } from "react";

export const SessionPage = (): ReactNode => null;
export const DevicePage = (): ReactNode => null;
