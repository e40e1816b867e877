import { Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { ReactNode } from "react";
import { type LayerWrite, type Preview, previewChange } from "../../../shared/api/config.ts";
import { describeEffect, describePreview } from "../../../shared/config/describe-preview.ts";
import { describeError, useApi } from "../../data/api.ts";
import classes from "./config.module.css";

const TYPING_MS = 120;

export interface PreviewState {
  preview?: Preview;
  error?: string;
  /** True if the preview is of exactly these layers, and finds no fault. */
  sendable: boolean;
}

/** What the console says of a change while it is being made. `layers` must be the same array until it changes. */
export function usePreview(game: string, layers: LayerWrite[]): PreviewState {
  const [asked] = useDebouncedValue(layers, TYPING_MS);
  const call = { params: { game }, body: { layers: asked } };
  const query = useApi(previewChange, call, { enabled: asked.length > 0, keepPrevious: true, forget: true });
  if (layers.length === 0) return { sendable: false };
  const current = asked === layers && !query.isPlaceholderData && !query.error;
  const error = query.error ? describeError(query.error) : undefined;
  return { preview: query.data, error, sendable: current && query.data?.faults.length === 0 };
}

export function PreviewText({ preview, error }: Omit<PreviewState, "sendable">): ReactNode {
  const { reach = "Checking…", warnings = [] } = preview ? describePreview(preview) : {};
  const faults = error ? [error] : (preview?.faults.slice(0, 3).map(({ message }) => message) ?? []);
  const effects = [...new Set(preview?.effects.map(describeEffect))];
  const line = (color?: string) => (text: string) => (
    <Text key={text} size="xs" c={color}>
      {text}
    </Text>
  );
  return (
    <div role="status" className={classes.wrap}>
      {faults.length > 0 ? (
        faults.map(line("red"))
      ) : (
        <>
          {line()(reach)}
          {effects.length > 0 && (
            <ul
              className={classes.effects}
              aria-label="What the devices will run"
              tabIndex={effects.length > 3 ? 0 : undefined}
            >
              {effects.map((text) => (
                <li key={text}>{text}</li>
              ))}
            </ul>
          )}
          {warnings.map(line("yellow"))}
        </>
      )}
    </div>
  );
}
