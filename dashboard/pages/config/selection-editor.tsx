import { Button, Group, Stack, Text } from "@mantine/core";
import { type FormEvent, type ReactNode, useMemo, useState } from "react";
import { changeLayers, getForms, type Layer, listLayers } from "../../../shared/api/config.ts";
import { emptyLayer } from "../../../shared/config/layers.ts";
import { isEmpty, leavesOf, mergeValues, type Path, sameValue, valueAt } from "../../../shared/config/values.ts";
import type { JsonObject } from "../../../shared/protocol/fields.ts";
import { devicePath } from "../../../shared/protocol/topics.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { Answer } from "../../ui/answer.tsx";
import { ChangeList } from "./change-list.tsx";
import classes from "./config.module.css";
import { useConfigStates } from "./config-state.tsx";
import { DeviceStates } from "./device-states.tsx";
import { ValuesEditor } from "./form/values-editor.tsx";
import { PreviewText, usePreview } from "./preview.tsx";
import { findLayer } from "./stored-layers.ts";

/** What the devices' own layers hold at a path, if they all hold the same. */
function sharedValue(layers: readonly Layer[], path: Path): unknown {
  const [first, ...rest] = layers.map(({ values }) => valueAt(values, path));
  return rest.every((value) => sameValue(value, first)) ? first : "(differs by device)";
}

/** Sets some values in the layer of each of several devices, and leaves the rest of those layers as it is. */
export function SelectionEditor({ game, devices: selected }: { game: string; devices: string[] }): ReactNode {
  const [devices] = useState(selected);
  const [values, setValues] = useState<JsonObject>({});
  const forms = useApi(getForms, { params: { game }, query: devices.length === 1 ? { device: devices[0] } : {} });
  const stored = useApi(listLayers, { params: { game } }).data;
  const states = useConfigStates();
  const send = useApiMutation(changeLayers);
  const layers = useMemo(() => {
    const byDevice = new Map(stored?.map((layer) => [layer.device, layer]));
    return stored ? devices.map((device) => byDevice.get(device) ?? emptyLayer({ device })) : [];
  }, [stored, devices]);
  const writes = useMemo(
    () =>
      isEmpty(values)
        ? []
        : layers.map(({ device, version, ...layer }) => ({
            device,
            baseVersion: version,
            values: mergeValues(layer.values, values),
          })),
    [layers, values],
  );
  const preview = usePreview(game, writes);

  if (send.isSuccess)
    return <DeviceStates devices={devices.flatMap((device) => states.get(devicePath({ game, device })) ?? [])} />;
  function inherited(path: Path) {
    const isSet = layers.some((layer) => valueAt(layer.values, path) !== undefined);
    const value = isSet ? sharedValue(layers, path) : valueAt(findLayer(stored ?? [], {}).values, path);
    return value === undefined ? undefined : { value, from: isSet ? "device layers" : "game layer" };
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (preview.sendable && !send.isPending) send.mutate({ params: { game }, body: { layers: writes } });
  }
  const heading = (
    <Text size="xs" c="dimmed">
      What you set goes into each device's own layer. Other keys stay as they are.
    </Text>
  );
  return (
    <Stack component="form" gap="xs" onSubmit={submit}>
      <Answer query={forms}>
        {({ config }) => (
          <ValuesEditor
            {...{ heading, values, inherited }}
            schema={config}
            source="to send"
            faults={preview.preview?.faults}
            onChange={setValues}
          />
        )}
      </Answer>
      {writes.length > 0 && (
        <Stack gap={6} className={classes.pending} role="region" aria-label="Change to send">
          <ChangeList
            changes={leavesOf(values).map(([path, after]) => ({ path, before: sharedValue(layers, path), after }))}
          />
          <Group justify="space-between" wrap="nowrap">
            <PreviewText {...preview} />
            <Button type="submit" flex="none" disabled={!preview.sendable} loading={send.isPending}>
              Send
            </Button>
          </Group>
        </Stack>
      )}
    </Stack>
  );
}
