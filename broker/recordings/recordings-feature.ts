import type { Core, Feature } from "../feature.ts";

export async function startRecordings(_core: Core): Promise<Feature> {
  return { routes: [] };
}
