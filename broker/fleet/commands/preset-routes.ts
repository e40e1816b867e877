import { deletePreset, listPresets, type Preset, savePreset } from "../../../shared/api/commands.ts";
import { ApiError } from "../../../shared/api/endpoint.ts";
import { controlLimits } from "../../../shared/config/limits.ts";
import { nameSchema } from "../../../shared/protocol/fields.ts";
import type { Core } from "../../feature.ts";
import { parseInput, type Route, route } from "../../http/route.ts";
import { checkArgs } from "./command-routes.ts";

const keyOf = ({ game, label }: { game: string; label: string }): string => `${game}/${JSON.stringify(label)}`;

export function presetRoutes(core: Core): Route[] {
  const table = core.store.table<Preset>("command-presets");
  const presetsOf = async (game: string) => (await table.list({ prefix: `${game}/` })).map(([, preset]) => preset);
  async function saved<T>(answer: T): Promise<T> {
    await core.store.committed();
    core.changed("presets");
    return answer;
  }

  return [
    route(listPresets, ({ params }) => presetsOf(params.game)),
    route(savePreset, async ({ params, body }) => {
      const preset = { label: parseInput(nameSchema, params.label, "label"), command: body };
      checkArgs(body.args);
      const others = (await presetsOf(params.game)).filter(({ label }) => label !== preset.label);
      if (others.length >= controlLimits.maxPresetsPerGame) {
        throw new ApiError(422, `${params.game} has ${others.length} presets, which is the limit. Delete one first.`);
      }
      table.put(keyOf(params), preset);
      return saved(preset);
    }),
    route(deletePreset, async ({ params }) => {
      if (!(await table.get(keyOf(params))))
        throw new ApiError(404, `${params.game} has no preset "${params.label}". Check its label.`);
      table.delete(keyOf(params));
      return saved({ ok: true as const });
    }),
  ];
}
