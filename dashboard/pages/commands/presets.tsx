import { type ReactNode, useState } from "react";
import { deletePreset, listPresets, type Preset, savePreset } from "../../../shared/api/commands.ts";
import { sameValue } from "../../../shared/config/values.ts";
import { useApi, useApiMutation } from "../../data/api.ts";
import { UndoLine } from "../../ui/undo-line.tsx";

export interface Presets {
  all: Preset[];
  saving: boolean;
  save(preset: Preset): void;
  remove(label: string): void;
  /** Offers to restore the preset that was last replaced or deleted. */
  undoLine: ReactNode;
}

export function usePresets(game: string): Presets {
  const all = useApi(listPresets, { params: { game } }).data ?? [];
  const [lost, setLost] = useState<{ how: "Replaced" | "Deleted"; preset: Preset }>();
  const [save, remove] = [useApiMutation(savePreset), useApiMutation(deletePreset)];
  const restore = useApiMutation(savePreset, { onSuccess: () => setLost(undefined) });
  const find = (label: string): Preset | undefined => all.find((preset) => preset.label === label);
  const callFor = ({ label, command }: Preset) => ({ params: { game, label }, body: command });
  return {
    all,
    saving: save.isPending,
    save(preset) {
      const old = find(preset.label);
      const onSuccess = (): unknown => old && !sameValue(old, preset) && setLost({ how: "Replaced", preset: old });
      save.mutate(callFor(preset), { onSuccess });
    },
    remove(label) {
      const old = find(label);
      remove.mutate({ params: { game, label } }, { onSuccess: () => old && setLost({ how: "Deleted", preset: old }) });
    },
    undoLine: lost && (
      <UndoLine pending={restore.isPending} onUndo={() => restore.mutate(callFor(lost.preset))}>
        {lost.how} the preset "{lost.preset.label}".
      </UndoLine>
    ),
  };
}
