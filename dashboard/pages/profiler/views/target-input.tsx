import { Text } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { type ReactNode, useState } from "react";
import { setTarget, TARGET_FPS } from "../../../../shared/api/targets.ts";
import { useApiMutation } from "../../../data/api.ts";
import { useCanOperate } from "../../../data/console.ts";
import { useSession } from "../../../data/session-context.ts";
import { NumberInput } from "../../../ui/number-input.tsx";
import { useTargetFps, useTriedTargets } from "../use-target.ts";

/** Wait this long after a key, so that the 7 of "72" is not saved as a target. */
const TYPING_MS = 600;

const isTarget = (fps = 0): boolean => fps >= TARGET_FPS.min && fps <= TARGET_FPS.max;

export function TargetInput(): ReactNode {
  const game = useSession((state) => state.key.game);
  const targetFps = useTargetFps();
  const canOperate = useCanOperate();
  const { mutate } = useApiMutation(setTarget);
  const [outOfRange, setOutOfRange] = useState(false);
  const apply = useDebouncedCallback(
    (fps: number | undefined) => {
      if (fps === undefined || !isTarget(fps)) return;
      if (canOperate) mutate({ params: { game }, body: { fps } });
      else useTriedTargets.setState((tried) => new Map(tried).set(game, fps), true);
    },
    { delay: TYPING_MS, flushOnUnmount: true },
  );
  return (
    <NumberInput
      aria-label="Target frame rate"
      title={canOperate ? `The target frame rate, remembered for ${game}` : "The target frame rate, for this page"}
      inputMode="decimal"
      ml="auto"
      w={84}
      flex="none"
      rightSection={
        <Text size="xs" c="dimmed">
          fps
        </Text>
      }
      value={targetFps}
      error={outOfRange && `${TARGET_FPS.min} to ${TARGET_FPS.max}`}
      onChange={(fps) => {
        setOutOfRange(fps !== undefined && !isTarget(fps));
        apply(fps);
      }}
      onKeyDown={(event) => event.key === "Enter" && apply.flush()}
      onBlur={() => {
        apply.flush();
        setOutOfRange(false);
      }}
    />
  );
}
