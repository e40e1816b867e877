import { Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { type FormEvent, type ReactNode, useMemo, useState } from "react";
import { changeLayers, getForms, type Layer, type Resolved } from "../../../shared/api/config.ts";
import { layerName, scopeOf, sourceOf } from "../../../shared/config/layers.ts";
import { diffValues, type Path, sameValue, valueAt, withValue } from "../../../shared/config/values.ts";
import type { JsonObject } from "../../../shared/protocol/fields.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { useCanOperate } from "../../data/console.ts";
import { Answer } from "../../ui/answer.tsx";
import { ChangeList } from "./change-list.tsx";
import classes from "./config.module.css";
import { draftKey, useDraft, useOwnVersions } from "./drafts.ts";
import { ValuesEditor } from "./form/values-editor.tsx";
import { Overtaken } from "./overtaken.tsx";
import { PreviewText, usePreview } from "./preview.tsx";
import { RolloutDialog } from "./rollout-dialog.tsx";

interface LayerEditorProps {
  game: string;
  layer: Layer;
  /** The layers that apply before it. */
  below: Resolved["layers"];
  /** The values that the device brought from another console. They apply before all layers. */
  kept?: JsonObject;
  heading: ReactNode;
  /** Why nothing can be sent now. */
  lock?: string;
}

interface Draft {
  /** The layer as it was when the editing began. */
  base: Layer;
  values: JsonObject;
  note: string;
}

/** Edits one layer. Give it a React `key` for each layer, so that a draft never carries over to another. */
export function LayerEditor({ game, layer: stored, below, kept, heading, lock }: LayerEditorProps): ReactNode {
  const [draft, setDraft] = useDraft<Draft>(draftKey(game, stored));
  const note = draft?.note ?? "";
  const own = useOwnVersions(game);
  const [staging, setStaging] = useState(false);
  const forms = useApi(getForms, { params: { game }, query: scopeOf(stored) });
  const disabled = !useCanOperate() || lock !== undefined;
  const discard = (): void => {
    setDraft(undefined);
    setStaging(false);
  };
  const send = useApiMutation(changeLayers, {
    onSuccess(made) {
      own.add(made);
      discard();
    },
  });
  // Prefer the answer to a saved change, which arrives before the layer is refetched.
  const layer = send.data?.[0] && send.data[0].version > stored.version ? send.data[0] : stored;

  const changes = useMemo(() => (draft ? diffValues(draft.base.values, draft.values) : []), [draft]);
  const writes = useMemo(
    () =>
      draft && changes.length > 0
        ? [{ ...scopeOf(draft.base), values: draft.values, baseVersion: draft.base.version }]
        : [],
    [draft, changes],
  );
  const preview = usePreview(game, writes);
  const basis = preview.preview?.basis;
  const [write] = writes;
  const overtaken = write && write.baseVersion !== layer.version && !send.isPending;
  const sendable = preview.sendable && !disabled && !overtaken;

  function inherited(path: Path) {
    const source = sourceOf(below, path);
    if (!source && valueAt(kept, path) !== undefined)
      return { value: valueAt(kept, path), from: "kept from elsewhere" };
    return (
      source && {
        value: valueAt(source.values, path),
        from: `${layerName(source)}${source.rollout ? ", in rollout" : ""}`,
      }
    );
  }
  function submit(event: FormEvent): void {
    event.preventDefault();
    if (sendable && !send.isPending)
      send.mutate({ params: { game }, body: { layers: writes, note: note || undefined, basis } });
  }
  function edit(values: JsonObject, base = draft?.base ?? layer): void {
    setDraft(sameValue(values, base.values) ? undefined : { base, values, note });
  }
  const rebase = (): void =>
    edit(
      changes.reduce((values, { path, after }) => withValue(values, path, after), layer.values),
      layer,
    );

  return (
    <>
      <Stack component="form" gap="xs" aria-label={`The ${layerName(layer)}`} onSubmit={submit}>
        {lock && (
          <Text size="xs" c="yellow">
            {lock}
          </Text>
        )}
        <Answer query={forms}>
          {({ config }) => (
            <ValuesEditor
              {...{ heading, inherited, disabled }}
              schema={config}
              source={`${layerName(layer)}`}
              values={write?.values ?? layer.values}
              faults={preview.preview?.faults}
              onChange={(values) => edit(values)}
            />
          )}
        </Answer>
        {write && (
          <Stack gap={6} className={classes.pending} role="region" aria-label="Change to send">
            <ChangeList changes={changes} />
            {overtaken ? (
              <Overtaken what="this layer" onRebase={rebase}>
                <ChangeList changes={diffValues(draft?.base.values, layer.values)} />
              </Overtaken>
            ) : (
              <PreviewText {...preview} />
            )}
            <Group gap={6}>
              <TextInput
                flex="1 1 80px"
                aria-label="Note"
                placeholder="Note"
                maxLength={1000}
                value={note}
                onChange={(event) => draft && setDraft({ ...draft, note: event.currentTarget.value })}
              />
              <Button variant="default" onClick={discard}>
                Discard
              </Button>
              {layer.device === undefined && (
                <Button
                  variant="default"
                  disabled={!sendable}
                  onClick={({ currentTarget }) => setStaging(currentTarget.form?.reportValidity() ?? false)}
                >
                  Roll out…
                </Button>
              )}
              <Button type="submit" disabled={!sendable} loading={send.isPending}>
                Send
              </Button>
            </Group>
          </Stack>
        )}
      </Stack>
      {staging && write && !disabled && (
        <RolloutDialog
          {...{ game, changes }}
          change={{ ...write, note: note || undefined, basis }}
          onStarted={discard}
          onClose={() => setStaging(false)}
        />
      )}
    </>
  );
}
