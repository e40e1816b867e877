import type { Core, Feature } from "../feature.ts";

export async function startControl(_core: Core): Promise<Feature> {
  return { routes: [] };
}
