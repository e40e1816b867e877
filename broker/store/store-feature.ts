import type { Core, Feature } from "../feature.ts";

export async function startStoreFeature(_core: Core): Promise<Feature> {
  return { routes: [] };
}
