import type { TopicRow, TreeQuery } from "../../../shared/api/topics.ts";
import { topicMatcher } from "../../../shared/protocol/filters.ts";

import { previewOf, searcher } from "./preview.ts";
import type { TopicNode, TopicTree } from "./tree.ts";

function matcherOf({ filter, search }: TreeQuery): (node: TopicNode) => boolean {
  const inFilter = filter ? topicMatcher(filter) : () => true;
  const pattern = search ? searcher(search) : undefined;
  // ASCII is found in the bytes as they are, which spares decoding every payload.
  const textOf = /^[ -~]*$/.test(search ?? "")
    ? (head: string) => head
    : (head: string) => Buffer.from(head, "latin1").toString();
  return ({ path, last }) =>
    !!last && inFilter(path) && (!pattern || pattern.test(path) || pattern.test(textOf(last.head)));
}

/** The stretch of rows that a query asks for, and how many there are in all. */
export function rowsOf(tree: TopicTree, query: TreeQuery, now: number): { rows: TopicRow[]; rowCount: number } {
  const { offset, limit } = query;
  const matches = query.filter || query.search ? matcherOf(query) : undefined;
  const open = new Set(query.open);
  const rows: TopicRow[] = [];
  let rowCount = 0;

  function rowOf(node: TopicNode): TopicRow {
    const { path, label, depth, topics, messages, last } = node;
    const row: TopicRow = matches
      ? { path, label: path, depth: 0, children: 0, topics }
      : { path, label, depth, children: node.children.length, topics };
    if (query.at === undefined) Object.assign(row, { messages, perSecond: tree.perSecond(node, now) });
    if (!last) return row;
    const { head, ...facts } = last;
    return { ...row, last: { ...facts, preview: previewOf(Buffer.from(head, "latin1"), last.bytes) } };
  }

  function walk(parent: TopicNode): void {
    for (const node of parent.sortedChildren()) {
      if ((!matches || matches(node)) && rowCount++ >= offset && rows.length < limit) rows.push(rowOf(node));
      if (node.children.length > 0 && (matches || open.has(node.path))) walk(node);
    }
  }
  walk(tree.root);
  return { rows, rowCount };
}
