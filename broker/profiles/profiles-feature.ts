import type { Core, Feature } from "../feature.ts";

export async function startProfiles(_core: Core): Promise<Feature> {
  return { routes: [] };
}
