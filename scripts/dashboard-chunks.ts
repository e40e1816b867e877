import type { Rolldown } from "vite";

const WORKER = /connection\.worker\.ts$/;
/** It is large, and only a page that draws needs it. */
const DRAWING = /node_modules\/three\/|dashboard\/twin\//;
const WIDELY_USED = /@mantine\/|@tanstack\/|lucide-react|zustand|shared\/api\/|dashboard\/(ui|data)\/[\w-]+\.tsx?$/;

function isUsedByWorker(id: string, graph: Rolldown.ChunkingContext): boolean {
  const users = new Set([id]);
  for (const user of users) {
    if (WORKER.test(user)) return true;
    const { importers = [], dynamicImporters = [] } = graph.getModuleInfo(user) ?? {};
    for (const importer of [...importers, ...dynamicImporters]) users.add(importer);
  }
  return false;
}

/**
 * Left alone, the bundler makes a file for each set of pages that share something, and a page then waits for up to 70
 * requests. So what pages share comes with the first load, in two files. A group also takes what its modules import.
 */
export const dashboardChunks: Rolldown.CodeSplittingGroup[] = [
  // This puts Mantine's styles ahead of those that override them.
  { name: "mantine", test: /mantine\.css$/ },
  // The worker has no document, so what it needs stays out of the other file.
  {
    debugName: "protocol",
    name: (id, graph) => (!DRAWING.test(id) && isUsedByWorker(id, graph) ? "protocol" : null),
    minShareCount: 2,
  },
  { name: "controls", test: WIDELY_USED, minShareCount: 4 },
  { name: "three", test: /node_modules\/three\/build\// },
];
