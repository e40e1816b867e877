import { type Code, distinctFunctions, originals } from "../../../shared/analysis/code-calls.ts";
import { listSourceMaps, sourceMapLimits, traceFunctions } from "../../../shared/api/source-maps.ts";
import { useApi } from "../../data/api.ts";
import { useSession } from "../../data/session-context.ts";

/** Maps functions to their names and places in the source, once the console has answered and if the build has maps. */
export function useOriginalCode(code: Code): Code {
  const params = { game: useSession((state) => state.key.game) };
  const build = useSession((state) => state.detail.build) ?? "";
  const called = [...code.callbacks, ...code.samples.flatMap(({ stack }) => stack)];
  const functions = distinctFunctions(called).slice(0, sourceMapLimits.maxFunctions);
  const isWanted = build !== "" && functions.length > 0;
  const maps = useApi(listSourceMaps, { params, query: { build } }, { enabled: isWanted }).data;
  const enabled = isWanted && Boolean(maps?.length);
  const traced = useApi(traceFunctions, { params, body: { build, functions } }, { enabled }).data;
  if (!enabled || !traced) return code;
  const originalOf = originals(functions, traced);
  return {
    ...code,
    samples: code.samples.map((sample) => ({ ...sample, stack: sample.stack.map(originalOf) })),
    callbacks: code.callbacks.map((callback) => ({ ...callback, ...originalOf(callback) })),
  };
}
