import {
  exportFrames,
  exportTrace,
  getAnalysis,
  getComparison,
  getFindings,
  getOverview,
  getProfile,
  listRevisions,
} from "../../shared/api/profiles.ts";
import { getValueChange, getValueHistory } from "../../shared/api/values.ts";
import type { SessionKey } from "../../shared/protocol/topics.ts";
import type { Core, Feature } from "../feature.ts";
import { route } from "../http/route.ts";
import { AnalysisProcess } from "./analysis-process.ts";
import { startTargets } from "./targets.ts";
import { wakeEarly } from "./wake-early.ts";

const json = { "content-type": "application/json" };

const download = ({ game, device, session }: SessionKey, type: string, ending: string): Record<string, string> => ({
  "content-type": type,
  "content-disposition": `attachment; filename="${game}-${device}-${session}.${ending}"`,
});

export async function startProfiles(core: Core): Promise<Feature> {
  const analyst = new AnalysisProcess(core);
  const cancelWaking = wakeEarly(core, () => analyst.prepare());
  const targets = startTargets(core);
  return {
    routes: [
      ...targets.routes,
      route(getProfile, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("profile", params, query)),
      ),
      route(getAnalysis, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("analysis", params, query)),
      ),
      route(getOverview, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("overview", params, query)),
      ),
      route(getFindings, async ({ request, params, query }) => {
        const targetFps = query.targetFps ?? (await targets.targetOf(params.game)).fps;
        return analyst.answer(request, json, (read) => read("findings", params, { ...query, targetFps }));
      }),
      route(getValueHistory, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("history", params, query)),
      ),
      route(getValueChange, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("change", params, query)),
      ),
      route(exportTrace, ({ request, params, query }) =>
        analyst.answer(request, download(params, "application/json", "trace.json"), (read) =>
          read("trace", params, query),
        ),
      ),
      route(exportFrames, ({ request, params, query }) =>
        analyst.answer(request, download(params, "text/csv; charset=utf-8", "frames.csv"), (read) =>
          read("csv", params, query),
        ),
      ),
      route(getComparison, ({ request, params, query }) =>
        analyst.answer(request, json, (read) => read("compare", params.game, query)),
      ),
      route(listRevisions, ({ request, params }) =>
        analyst.answer(request, json, (read) => read("revisions", params.game)),
      ),
    ],
    close() {
      cancelWaking();
      analyst.close();
    },
  };
}
