import { NativeSelect } from "@mantine/core";
import type { ReactNode } from "react";
import { useSettings } from "../settings.ts";

const TARGETS = [30, 60, 90, 120, 144].map((fps) => ({ value: String(fps), label: `${fps} fps` }));

export function TargetSelect(): ReactNode {
  const targetFps = useSettings((settings) => settings.targetFps);
  return (
    <NativeSelect
      aria-label="Target frame rate"
      ml="auto"
      flex="none"
      data={TARGETS}
      value={targetFps}
      onChange={(event) => useSettings.setState({ targetFps: Number(event.currentTarget.value) })}
    />
  );
}
