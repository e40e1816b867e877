import { Text } from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { inPercent } from "../../../../shared/analysis/words.ts";
import { OTHER_ZONES } from "../../../../shared/analysis/zone-tree.ts";
import { zonedFrames } from "../../../../shared/analysis/zoned-frames.ts";
import type { Analysis, TreeNode } from "../../../../shared/api/profiles.ts";
import { formatCount, formatDuration, plural } from "../../../ui/format.ts";
import classes from "../profiler.module.css";
import { MAX_ROWS, useSorting } from "./sortable.tsx";

interface Branch extends TreeNode {
  /** The names from its thread down to it. */
  path: string;
  children: Branch[];
}

function nest(tree: TreeNode[]): Branch[] {
  const root = { path: "", children: [] as Branch[] };
  const open = [root];
  for (const node of tree) {
    const parent = open[node.depth] ?? root;
    const branch = { ...node, path: parent.path + JSON.stringify(node.name), children: [] };
    parent.children.push(branch);
    open[node.depth + 1] = branch;
  }
  return root.children;
}

/** Keeps the zones whose name contains the text, and their ancestors. */
const matching = (branches: Branch[], text: string): Branch[] =>
  branches.flatMap((branch) => {
    const children = matching(branch.children, text);
    return children.length > 0 || branch.name.toLowerCase().includes(text) ? { ...branch, children } : [];
  });

export function HierarchyTable({ analysis, search }: { analysis: Analysis; search: string }): ReactNode {
  const { tree, frameMs, foldedCalls } = analysis;
  const frames = zonedFrames(analysis);
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const text = search.trim().toLowerCase();
  const threads = useMemo(() => matching(nest(tree), text), [tree, text]);
  const { compare, headings } = useSorting<Branch>(
    {
      Zone: (row) => row.name,
      Total: (row) => row.totalMs,
      Self: (row) => row.selfMs,
      Calls: (row) => row.calls,
      Share: (row) => row.totalMs,
    },
    "Total",
  );
  const isOpen = (branch: Branch): boolean => text !== "" || !closed.has(branch.path);
  const unfold = (branch: Branch): Branch[] => [
    branch,
    ...(isOpen(branch) ? branch.children.toSorted(compare).flatMap(unfold) : []),
  ];
  const rows = threads.flatMap(unfold);
  const toggle = (path: string): void =>
    setClosed(new Set(closed.has(path) ? [...closed].filter((other) => other !== path) : [...closed, path]));

  return (
    <>
      <table className={`${classes.table} ${classes.hierarchy}`} aria-label="Zone hierarchy">
        <thead>
          <tr>{headings}</tr>
        </thead>
        <tbody>
          {rows.slice(0, MAX_ROWS).map((row) => {
            const share = row.totalMs / (frames * (frameMs?.mean ?? 0) || 1);
            const Chevron = isOpen(row) ? ChevronDown : ChevronRight;
            return (
              <tr key={row.path} className={row.depth === 0 ? classes.thread : undefined}>
                <th
                  scope="row"
                  title={row.name}
                  style={{ paddingLeft: Math.min(row.depth, 12) * 10 + (row.children.length > 0 ? 0 : 14) }}
                >
                  {row.children.length > 0 ? (
                    <button
                      type="button"
                      className={classes.plain}
                      aria-expanded={isOpen(row)}
                      onClick={() => toggle(row.path)}
                    >
                      <Chevron size={12} />
                      <span>{row.name}</span>
                    </button>
                  ) : (
                    row.name
                  )}
                </th>
                <td>{formatDuration(row.totalMs)}</td>
                <td>{row.depth > 0 && formatDuration(row.selfMs)}</td>
                <td>{row.depth > 0 && formatCount(row.calls)}</td>
                <td className={classes.share} style={{ backgroundSize: `${Math.min(1, share) * 100}% 70%` }}>
                  {inPercent(share)}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <Text size="xs" c="dimmed">
        {rows.length === 0 && "No zone has that in its name. "}
        {rows.length > MAX_ROWS && `${plural(rows.length - MAX_ROWS, "more row")}: search, or close some zones. `}
        {foldedCalls > 0 &&
          `Zones have too many different names, so ${plural(foldedCalls, "call")} stand under ${OTHER_ZONES}.`}
      </Text>
    </>
  );
}
