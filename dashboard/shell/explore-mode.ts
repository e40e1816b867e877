const codeOfModes = new Map<string, () => Promise<unknown>[]>([
  ["chart", () => [import("../pages/explore/chart/chart-view.tsx")]],
  ["sql", () => [import("../pages/explore/sql/sql-view.tsx"), import("../pages/explore/sql/editor.tsx")]],
]);

/** Prefetches the code of Explore's mode, whose parts would otherwise load one after another. They report failures. */
export function fetchExploreMode(): void {
  const mode = new URLSearchParams(location.search).get("mode") ?? "chart";
  void Promise.allSettled(codeOfModes.get(mode)?.() ?? []);
}
